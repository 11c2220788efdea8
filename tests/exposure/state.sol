// What an assembly block must keep true across branches, loops and allocations. Each proof stands
// beside a near miss.
contract C {
    function writesData(bytes memory b) external pure {
        assembly { if mload(b) { mstore8(add(b, 32), 1) } }
    }
    function writesIntoLength(bytes memory b) external pure {
        assembly { if mload(b) { mstore8(add(b, 31), 1) } }
    }
    function readsWithPointerBorrowed(bytes memory b) external pure returns (uint r) {
        assembly { let m := mload(0x40) mstore(0x40, 1) r := mload(b) mstore(0x40, m) }
    }
    function readsWithZeroSlotBorrowed(bytes memory b) external pure returns (uint r) {
        assembly { mstore(0x60, 1) r := mload(b) mstore(0x60, 0) }
    }
    function pointerCleared() external pure { assembly { mstore(0x40, 0) } }
    function zeroSlotSet() external pure { assembly { mstore(0x60, 1) } }
    function pointerPartlyOverwritten(uint a) external pure returns (bytes32 r) {
        assembly { let m := mload(0x40) mstore(0x3f, a) r := keccak256(0, 96) mstore(0x40, m) }
    }
    function pointerOverwrittenOnOnePath(uint a) external pure returns (bytes32 r) {
        assembly { let m := mload(0x40) if a { mstore(0x40, a) } r := keccak256(0, 96) mstore(0x40, m) }
    }
    function pointerReadAfterRestoring(uint a) external pure returns (bytes32 r) {
        assembly { let m := mload(0x40) mstore(0x40, a) mstore(0x40, m) r := keccak256(0, 96) }
    }
    function pointerSetToObject(bytes memory b) external pure { assembly { mstore(0x40, b) } }
    function advanced(uint8 n) external pure { assembly { mstore(0x40, add(mload(0x40), and(n, 0xff))) } }
    function advancedAnyDistance(uint n) external pure { assembly { mstore(0x40, add(mload(0x40), n)) } }
    function aligned() external pure { assembly { mstore(0x40, and(add(mload(0x40), 31), not(31))) } }
    function alignedDown() external pure { assembly { mstore(0x40, and(add(mload(0x40), 30), not(31))) } }
    function lowBitsOfAddress() external pure returns (uint r) { assembly { r := and(mload(0x40), 31) } }
    function addressAsTopic() external { assembly { log1(0, 0, mload(0x40)) } }
    function branchOnAddress() external pure returns (uint r) { assembly { if mload(0x40) { r := 1 } } }
    function sumOfAddresses(bytes memory b) external pure { assembly { mstore(0, add(b, b)) } }
    function comparedWithin(bytes memory b) external pure returns (bool r) { assembly { r := lt(b, add(b, 1)) } }
    function comparedAfterWrap(bytes memory b, uint n) external pure returns (bool r) {
        assembly { r := lt(b, add(b, n)) }
    }

    function writtenOnBothPaths(uint a) external pure returns (uint r) {
        assembly { let p := mload(0x40) switch a case 0 { mstore(p, 1) } default { mstore(p, a) } r := mload(p) }
    }
    function shorterOnOnePath(uint a) external pure returns (uint r) {
        assembly { let p := mload(0x40) switch a case 0 { mstore(p, 1) } default { mstore8(p, a) } r := mload(p) }
    }
    function endsAfterAnyWrite(uint a) external pure { assembly { mstore(0x80, a) return(0x80, 32) } }
    function returnsMoreThanWritten(uint a) external pure { assembly { mstore(0x80, a) return(0x80, 33) } }
    function readsObjectAfterAnyWrite(uint[1] memory a) external pure {
        assembly { mstore(0x80, 1) mstore(0, mload(a)) return(0, 32) }
    }
    function readsHeapAfterAnyWrite() external pure {
        assembly { let p := mload(0x40) mstore(p, 2) mstore(0x80, 1) return(p, 32) }
    }

    function restoredInLoop(uint n) external pure returns (uint r) {
        assembly { for {} n { n := sub(n, 1) } { r := add(r, mload(0x60)) mstore(0x60, n) mstore(0x60, 0) } }
    }
    function restoredAfterLoop(uint n) external pure returns (uint r) {
        assembly { for {} n { n := sub(n, 1) } { r := add(r, mload(0x60)) mstore(0x60, n) } mstore(0x60, 0) }
    }
    function advancedInLoop(uint n) external pure {
        assembly { for {} n { n := sub(n, 1) } { mstore(0x40, add(mload(0x40), 32)) } }
    }
    function anyWriteInLoop(uint n) external pure {
        assembly { for {} n { n := sub(n, 1) } { mstore(0x80, n) } }
    }
    function becomesAddressInLoop(bytes memory b, uint n) external pure returns (uint r) {
        assembly { for {} n { n := sub(n, 1) } { r := b } }
    }

    function emptyArray() external pure returns (bytes memory r) { assembly { r := 0x60 } }
    function zeroSlotAsStruct() external pure returns (uint[1] memory r) { assembly { r := 0x60 } }
    function insideObject(bytes memory b) external pure returns (bytes memory r) { assembly { r := add(b, 1) } }
    function newPair() external pure returns (uint[2] memory r) {
        assembly { r := mload(0x40) mstore(r, 1) mstore(add(r, 32), 2) mstore(0x40, add(r, 64)) }
    }
    function newPairBelowPointer() external pure returns (uint[2] memory r) {
        assembly { let p := mload(0x40) mstore(p, 1) mstore(0x40, add(p, 32)) r := sub(p, 32) }
    }
    function advancedOnOnePath(bool c) external pure returns (uint[1] memory r) {
        assembly { r := mload(0x40) mstore(r, 1) if c { mstore(0x40, add(r, 32)) } }
    }
    function adjacent() external pure returns (uint[] memory a, uint[] memory b) {
        assembly { a := mload(0x40) b := add(a, 32) mstore(a, 0) mstore(b, 0) mstore(0x40, add(a, 64)) }
    }
    function lengthOverwritten() external pure returns (uint[] memory r) {
        assembly { r := mload(0x40) mstore(r, 0) mstore8(add(r, 31), 9) mstore(0x40, add(r, 32)) }
    }
    function lengthDiffersByPath(bool c) external pure returns (uint[] memory r) {
        assembly { r := mload(0x40) mstore(r, 0) if c { mstore(r, 9) } mstore(0x40, add(r, 32)) }
    }
    function lengthChangedInLoop(uint n) external pure returns (uint[] memory r) {
        assembly { r := mload(0x40) mstore(r, 0) for {} n { n := sub(n, 1) } { mstore(r, n) } mstore(0x40, add(r, 32)) }
    }

    function clear(uint[] memory a) internal pure { assembly { mstore(a, 0) } }
    function keep(uint[] memory a) internal pure { assembly { pop(mload(a)) } }
    function lengthKept(uint[] memory a) external pure returns (uint r) {
        uint before = a.length;
        keep(a);
        assembly { r := mload(add(a, sub(before, mload(a)))) }
    }
    function lengthChangedByCallee(uint[] memory a) external pure returns (uint r) {
        uint before = a.length;
        clear(a);
        assembly { r := mload(add(a, sub(mload(a), before))) }
    }

    function sumFrom(uint[] memory a, uint i) internal pure returns (uint r) {
        if (i >= a.length) return 0;
        assembly { r := mload(add(add(a, 32), shl(5, i))) }
        r += sumFrom(a, i + 1);
    }
    function sumDown(uint[] memory a, uint i) internal pure returns (uint r) {
        assembly { r := mload(add(add(a, 32), shl(5, i))) }
        if (i > 0) r += sumDown(a, i + 1);
    }
    function recursive(uint[] memory a) external pure returns (uint) { return sumFrom(a, 0); }
    function recursiveUnchecked(uint[] memory a) external pure returns (uint) { return sumDown(a, 1); }

    function peek() internal pure returns (uint r) { assembly { r := mload(mload(0x40)) } }
    function calleeReadsUnwritten() external pure returns (uint) { return peek(); }
}
// ----
// writesData: bounded
// writesIntoLength: exposed, with the heap at 0x80
// readsWithPointerBorrowed: bounded
// readsWithZeroSlotBorrowed: exposed, with the heap at 0x80
// pointerCleared: exposed, with the heap at 0x80
// zeroSlotSet: exposed, with the heap at 0x80
// pointerPartlyOverwritten: exposed, with the heap at 0x80
// pointerOverwrittenOnOnePath: exposed, with the heap at 0x80
// pointerReadAfterRestoring: exposed, with the heap at 0x80
// pointerSetToObject: exposed, with the heap at 0x80
// advanced: bounded
// advancedAnyDistance: exposed, with the heap at 0x80
// aligned: bounded
// alignedDown: exposed, with the heap at 0x80
// lowBitsOfAddress: exposed, with the heap at 0x80
// addressAsTopic: exposed, with the heap at 0x80
// branchOnAddress: exposed, with the heap at 0x80
// sumOfAddresses: exposed, with the heap at 0x80
// comparedWithin: bounded
// comparedAfterWrap: exposed, with the heap at 0x80
// writtenOnBothPaths: bounded
// shorterOnOnePath: exposed
// endsAfterAnyWrite: bounded
// returnsMoreThanWritten: exposed, with the heap at 0x80
// readsObjectAfterAnyWrite: exposed, with the heap at 0x80
// readsHeapAfterAnyWrite: exposed, with the heap at 0x80
// restoredInLoop: bounded
// restoredAfterLoop: exposed, with the heap at 0x80
// advancedInLoop: exposed, with the heap at 0x80
// anyWriteInLoop: exposed, with the heap at 0x80
// becomesAddressInLoop: exposed, with the heap at 0x80
// emptyArray: bounded
// zeroSlotAsStruct: exposed, with the heap at 0x80
// insideObject: exposed, with the heap at 0x80
// newPair: bounded
// newPairBelowPointer: exposed, with the heap at 0x80
// advancedOnOnePath: exposed, with the heap at 0x80
// adjacent: bounded
// lengthOverwritten: exposed, with the heap at 0x80
// lengthDiffersByPath: exposed, with the heap at 0x80
// lengthChangedInLoop: exposed, with the heap at 0x80
// lengthKept: bounded
// lengthChangedByCallee: exposed, with the heap at 0x80
// recursive: bounded
// recursiveUnchecked: exposed, with the heap at 0x80
// calleeReadsUnwritten: exposed
