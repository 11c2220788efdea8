// A function that cannot be proved alone is tried again inside its callers, up to a depth.
contract C {
    function element(uint[] memory a, uint i) internal pure returns (uint r) {
        assembly { r := mload(add(add(a, 32), mul(i, 32))) }
    }
    function sum(uint[] memory a) external pure returns (uint r) {
        for (uint i; i < a.length; i++) r += element(a, i);
    }
    function sumOneMore(uint[] memory a) external pure returns (uint r) {
        for (uint i; i <= a.length; i++) r += element(a, i);
    }

    function second(uint[] memory a, uint i) internal pure returns (uint) { return element(a, i); }
    function third(uint[] memory a, uint i) internal pure returns (uint) { return second(a, i); }
    function fourth(uint[] memory a, uint i) internal pure returns (uint) { return third(a, i); }
    function threeDeep(uint[] memory a, uint i) external pure returns (uint r) {
        if (i < a.length) r = third(a, i);
    }
    function fourDeep(uint[] memory a, uint i) external pure returns (uint r) {
        if (i < a.length) r = fourth(a, i);
    }

    function fail() internal pure { revert(); }
    function warn() internal pure {}
    function afterFailure(uint[] memory a, uint i) external pure returns (uint) {
        if (i >= a.length) fail();
        return element(a, i);
    }
    function afterWarning(uint[] memory a, uint i) external pure returns (uint) {
        if (i >= a.length) warn();
        return element(a, i);
    }

    function atMost(uint n, uint limit) internal pure returns (uint) { require(n <= limit); return n; }
    function limitedByCallee(uint n) external pure returns (bytes memory data) {
        n = atMost(n, 32);
        data = new bytes(32);
        assembly { mstore(data, n) }
    }
    function limitedTooLittle(uint n) external pure returns (bytes memory data) {
        n = atMost(n, 33);
        data = new bytes(32);
        assembly { mstore(data, n) }
    }

    function hashCopy(bytes memory data, uint x) external pure returns (bytes32 h) {
        assembly {
            let n := mload(data)
            let p := mload(0x40)
            mstore(p, x)
            mcopy(add(p, 32), add(data, 32), n)
            h := keccak256(p, add(n, 32))
        }
    }
    function hashCopyAndOneMore(bytes memory data, uint x) external pure returns (bytes32 h) {
        assembly {
            let n := mload(data)
            let p := mload(0x40)
            mstore(p, x)
            mcopy(add(p, 32), add(data, 32), n)
            h := keccak256(p, add(n, 33))
        }
    }
}
// ----
// sum: bounded
// sumOneMore: exposed, with the heap at 0x80
// threeDeep: bounded
// fourDeep: exposed, with the heap at 0x80
// afterFailure: bounded
// afterWarning: exposed, with the heap at 0x80
// limitedByCallee: bounded
// limitedTooLittle: exposed, with the heap at 0x80
// hashCopy: bounded
// hashCopyAndOneMore: exposed
