// What arithmetic and conditions prove about an offset. Each proof stands beside a near miss.
contract C {
    function byShift(uint[] memory a, uint i) external pure returns (uint r) {
        assembly { if lt(i, mload(a)) { r := mload(add(add(a, 32), shl(5, i))) } }
    }
    function byLargerShift(uint[] memory a, uint i) external pure returns (uint r) {
        assembly { if lt(i, mload(a)) { r := mload(add(add(a, 32), shl(6, i))) } }
    }
    function inFalseBranch(uint[] memory a, uint i) external pure returns (uint r) {
        assembly { if iszero(lt(i, mload(a))) { r := mload(add(add(a, 32), shl(5, i))) } }
    }
    function afterBranch(uint[] memory a, uint i) external pure returns (uint r) {
        assembly { if lt(i, mload(a)) { r := 1 } r := add(r, mload(add(add(a, 32), shl(5, i)))) }
    }
    function lastWord(uint[] memory a, uint i) external pure returns (uint r) {
        assembly { if iszero(gt(i, mload(a))) { r := mload(add(a, shl(5, i))) } }
    }
    function pastLastWord(uint[] memory a, uint i) external pure returns (uint r) {
        assembly { if iszero(gt(i, mload(a))) { r := mload(add(add(a, 32), shl(5, i))) } }
    }

    function bothTrue(uint[2] memory a, uint i, uint j) external pure returns (uint r) {
        assembly { if and(lt(i, 17), lt(j, 17)) { r := mload(add(a, add(i, j))) } }
    }
    function oneTrue(uint[2] memory a, uint i, uint j) external pure returns (uint r) {
        assembly { if or(lt(i, 17), lt(j, 17)) { r := mload(add(a, add(i, j))) } }
    }
    function bothFalse(uint[2] memory a, uint i, uint j) external pure returns (uint r) {
        assembly { if iszero(or(gt(i, 16), gt(j, 16))) { r := mload(add(a, add(i, j))) } }
    }
    function oneFalse(uint[2] memory a, uint i, uint j) external pure returns (uint r) {
        assembly { if iszero(and(gt(i, 16), gt(j, 16))) { r := mload(add(a, add(i, j))) } }
    }
    function notEmpty(uint[] memory a) external pure returns (uint r) {
        assembly { if mload(a) { r := mload(add(a, 32)) } }
    }
    function empty(uint[] memory a) external pure returns (uint r) {
        assembly { if iszero(mload(a)) { r := mload(add(a, 32)) } }
    }
    function unequalToZero(uint[] memory a) external pure returns (uint r) {
        if (a.length != 0) assembly { r := mload(add(a, 32)) }
    }
    function unequalToOne(uint[] memory a) external pure returns (uint r) {
        if (a.length != 1) assembly { r := mload(add(a, 32)) }
    }
    function noDifference(uint[2] memory a, uint i) external pure returns (uint r) {
        assembly { if iszero(xor(i, 32)) { r := mload(add(a, i)) } }
    }
    function someDifference(uint[2] memory a, uint i) external pure returns (uint r) {
        assembly { if xor(i, 32) { r := mload(add(a, i)) } }
    }
    function inCase(uint[] memory a) external pure returns (uint r) {
        assembly { switch mload(a) case 2 { r := mload(add(a, 64)) } case 1 { r := 1 } }
    }
    function inShortCase(uint[] memory a) external pure returns (uint r) {
        assembly { switch mload(a) case 2 { r := 1 } case 1 { r := mload(add(a, 64)) } }
    }

    function masked(uint[2] memory a, uint i) external pure returns (uint r) {
        assembly { r := mload(add(a, and(i, 32))) }
    }
    function maskedWider(uint[2] memory a, uint i) external pure returns (uint r) {
        assembly { r := mload(add(a, and(i, 33))) }
    }
    function roundedDown(bytes memory b) external pure returns (bytes32 r) {
        assembly { r := keccak256(add(b, 32), and(mload(b), not(31))) }
    }
    function roundedUp(bytes memory b) external pure returns (bytes32 r) {
        assembly { r := keccak256(add(b, 32), and(add(mload(b), 1), not(31))) }
    }
    function halves(bytes memory b) external pure returns (bytes32 r) {
        assembly { r := keccak256(add(b, 32), add(div(mload(b), 2), shr(1, mload(b)))) }
    }
    function threeHalves(bytes memory b) external pure returns (bytes32 r) {
        assembly { r := keccak256(add(b, 32), mul(div(mload(b), 2), 3)) }
    }
    function halfOfWrapped(bytes memory b) external pure returns (bytes32 r) {
        assembly { r := keccak256(add(b, 32), shr(1, sub(mload(b), 1))) }
    }
    function checkedDifference(uint[] memory a) external pure {
        uint last = a.length - 1;
        assembly { mstore(add(add(a, 32), mul(last, 32)), 7) }
    }
    function wrappingDifference(uint[] memory a) external pure {
        assembly { mstore(add(add(a, 32), mul(sub(mload(a), 1), 32)), 7) }
    }

    function countsDown(uint[] memory a) external pure returns (uint r) {
        for (uint i = a.length; i > 0; i--) assembly { r := add(r, mload(add(a, shl(5, i)))) }
    }
    function countsDownFromPastEnd(uint[] memory a) external pure returns (uint r) {
        for (uint i = a.length + 1; i > 0; i--) assembly { r := add(r, mload(add(a, shl(5, i)))) }
    }
    function stepsDiffer(uint[] memory a, bool c) external pure returns (uint r) {
        assembly {
            let end := add(add(a, 32), shl(5, mload(a)))
            for { let p := add(a, 32) } lt(p, end) {} {
                r := add(r, mload(p))
                if c { p := add(p, 16) continue }
                p := add(p, 32)
            }
        }
    }
    function joinedNumbers(uint[2] memory a, bool c) external pure returns (uint r) {
        assembly { let i := 0 if c { i := 64 } r := mload(add(a, i)) }
    }

    function firstByteByMask(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := and(mload(add(b, 32)), shl(248, 0xff)) }
    }
    function ninthBitByMask(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := and(mload(add(b, 32)), shl(247, 0x1ff)) }
    }
    function firstByteByDivision(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := div(mload(add(b, 32)), shl(248, 1)) }
    }
    function otherDivisor(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := div(mload(add(b, 32)), shl(248, 3)) }
    }
    function asDivisor(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := div(shl(248, 1), mload(add(b, 32))) }
    }
    function asShiftAmount(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := shr(mload(add(b, 32)), 248) }
    }
    function asSignedShiftAmount(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := sar(mload(add(b, 32)), 248) }
    }
    function asByteIndex(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := byte(mload(add(b, 32)), 0) }
    }
    function secondByte(bytes memory b) external pure returns (uint r) {
        require(b.length == 1);
        assembly { r := byte(1, mload(add(b, 32))) }
    }
    function alsoReturned(bytes memory b) internal pure returns (uint r, uint whole) {
        require(b.length == 1);
        assembly { whole := mload(add(b, 32)) r := byte(0, whole) }
    }
    function wholeWordUsed(bytes memory b) external pure returns (uint, uint) { return alsoReturned(b); }
    function overreadOfFixedSize(uint[1] memory a) external pure returns (uint r) {
        assembly { r := byte(0, mload(add(a, 31))) }
    }
}
// ----
// byShift: bounded
// byLargerShift: exposed, with the heap at 0x80
// inFalseBranch: exposed, with the heap at 0x80
// afterBranch: exposed, with the heap at 0x80
// lastWord: bounded
// pastLastWord: exposed, with the heap at 0x80
// bothTrue: bounded
// oneTrue: exposed, with the heap at 0x80
// bothFalse: bounded
// oneFalse: exposed, with the heap at 0x80
// notEmpty: bounded
// empty: exposed, with the heap at 0x80
// unequalToZero: bounded
// unequalToOne: exposed, with the heap at 0x80
// noDifference: bounded
// someDifference: exposed, with the heap at 0x80
// inCase: bounded
// inShortCase: exposed, with the heap at 0x80
// masked: bounded
// maskedWider: exposed, with the heap at 0x80
// roundedDown: bounded
// roundedUp: exposed, with the heap at 0x80
// halves: bounded
// threeHalves: exposed, with the heap at 0x80
// halfOfWrapped: exposed, with the heap at 0x80
// checkedDifference: bounded
// wrappingDifference: exposed, with the heap at 0x80
// countsDown: bounded
// countsDownFromPastEnd: exposed, with the heap at 0x80
// stepsDiffer: exposed, with the heap at 0x80
// joinedNumbers: exposed, with the heap at 0x80
// firstByteByMask: bounded
// ninthBitByMask: exposed, with the heap at 0x80
// firstByteByDivision: bounded
// otherDivisor: exposed, with the heap at 0x80
// asDivisor: exposed, with the heap at 0x80
// asShiftAmount: exposed, with the heap at 0x80
// asSignedShiftAmount: exposed, with the heap at 0x80
// asByteIndex: exposed, with the heap at 0x80
// secondByte: exposed, with the heap at 0x80
// wholeWordUsed: exposed, with the heap at 0x80
// overreadOfFixedSize: exposed, with the heap at 0x80
