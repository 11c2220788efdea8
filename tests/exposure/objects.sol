// Each access that is proved to stay within an object stands beside a near miss.
contract C {
    struct Plain { uint a; bytes32 b; }
    struct Narrow { uint8 a; address b; }
    struct Linked { uint a; bytes b; }

    function bubble(bytes memory data) external pure { assembly { revert(add(data, 32), mload(data)) } }
    function bubbleMore(bytes memory data) external pure { assembly { revert(add(data, 32), add(mload(data), 1)) } }
    function beforeStart(bytes memory data) external pure returns (uint r) { assembly { r := mload(sub(data, 1)) } }

    function hashStruct(Narrow memory s) external pure returns (bytes32 r) { assembly { r := keccak256(s, 64) } }
    function hashPastStruct(Narrow memory s) external pure returns (bytes32 r) { assembly { r := keccak256(s, 65) } }
    function hashPointer(Linked memory s) external pure returns (bytes32 r) { assembly { r := keccak256(s, 64) } }
    function writePlain(Plain memory s, uint x) external pure { assembly { mstore(add(s, 32), x) } }
    function writeNarrow(Narrow memory s, uint x) external pure { assembly { mstore(s, x) } }

    function split(bytes memory signature) external pure returns (uint r, uint v) {
        if (signature.length != 65) revert();
        assembly { r := mload(add(signature, 64)) v := byte(0, mload(add(signature, 96))) }
    }
    function splitWithPadding(bytes memory signature) external pure returns (uint v) {
        if (signature.length != 65) revert();
        assembly { v := shr(240, mload(add(signature, 96))) }
    }

    function signOfNeighbour() external pure returns (uint r) {
        bytes memory data = new bytes(32);
        assembly { r := sar(256, mload(add(data, 64))) }
    }
    function hugeCoefficient(uint[2] memory pair, uint s) external pure returns (uint r) {
        assembly { let y := shl(27, mul(s, sub(0, shl(100, 1)))) r := mload(add(pair, add(y, y))) }
    }

    function fill(uint n) external pure returns (string memory s) {
        s = new string(n);
        for (uint i; i < n; i++) assembly { mstore8(add(add(s, 32), i), 0x61) }
    }
    function fillOneMore(uint n) external pure returns (string memory s) {
        s = new string(n);
        for (uint i; i <= n; i++) assembly { mstore8(add(add(s, 32), i), 0x61) }
    }
    function sum(uint[] memory all) external pure returns (uint r) {
        assembly {
            let end := add(add(all, 32), shl(5, mload(all)))
            for { let p := add(all, 32) } lt(p, end) { p := add(p, 32) } { r := add(r, mload(p)) }
        }
    }
    function sumByHalves(uint[] memory all) external pure returns (uint r) {
        assembly {
            let end := add(add(all, 32), shl(5, mload(all)))
            for { let p := add(all, 32) } lt(p, end) { p := add(p, 16) } { r := add(r, mload(p)) }
        }
    }
    function wrappingCheck(bytes memory data, uint start) external pure returns (uint r) {
        assembly { if iszero(gt(add(start, 32), mload(data))) { r := mload(add(add(data, 32), start)) } }
    }
    function checkedCheck(bytes memory data, uint start) external pure returns (uint r) {
        require(start + 32 <= data.length);
        assembly { r := mload(add(add(data, 32), start)) }
    }

    function at(uint[] memory all, uint i) internal pure returns (uint r) { assembly { r := mload(add(add(all, 32), mul(i, 32))) } }
    function fail() internal pure { assembly { revert(0, 0) } }
    function provedByCaller(uint[] memory a, uint[] memory b) external pure returns (uint r) {
        uint n = a.length;
        if (n != b.length) fail();
        for (uint i; i < n; i++) r += at(b, i);
    }
    // A known gap: two loads of a length are equal only if assembly names that array.
    function lengthLoadedTwice(uint[] memory a, uint[] memory b) external pure returns (uint r) {
        if (a.length != b.length) fail();
        for (uint i; i < a.length; i++) r += at(b, i);
    }
    function notProvedByCaller(uint[] memory a, uint[] memory b) external pure returns (uint r) {
        for (uint i; i < a.length; i++) r += at(b, i);
    }

    function shorten(uint[] memory all, uint n) external pure returns (uint[] memory) {
        if (n < all.length) assembly { mstore(all, n) }
        return all;
    }
    function lengthen(uint[] memory all) external pure returns (uint[] memory) {
        assembly { mstore(all, add(mload(all), 1)) }
        return all;
    }
}
// ----
// bubble: bounded
// bubbleMore: exposed, with the heap at 0x80
// beforeStart: exposed, with the heap at 0x80
// hashStruct: bounded
// hashPastStruct: exposed, with the heap at 0x80
// hashPointer: exposed, with the heap at 0x80
// writePlain: bounded
// writeNarrow: exposed, with the heap at 0x80
// split: bounded
// splitWithPadding: exposed, with the heap at 0x80
// signOfNeighbour: exposed, with the heap at 0x80
// hugeCoefficient: exposed, with the heap at 0x80
// fill: bounded
// fillOneMore: exposed, with the heap at 0x80
// sum: bounded
// sumByHalves: exposed, with the heap at 0x80
// wrappingCheck: exposed, with the heap at 0x80
// checkedCheck: bounded
// provedByCaller: bounded
// lengthLoadedTwice: exposed, with the heap at 0x80
// notProvedByCaller: exposed, with the heap at 0x80
// shorten: bounded
// lengthen: exposed, with the heap at 0x80
