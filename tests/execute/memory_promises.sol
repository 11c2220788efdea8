// Programs in which a wrong guess about memory changes the result.
uint constant POINTER = 0x40;

contract C {
    struct Two { uint a; uint b; }
    uint[] kept;

    // An array is placed over an encoding that was only logged, and the same words are encoded again.
    event Seen(uint, uint, uint);
    function encodedTwice(uint a, uint i) external returns (uint, uint, uint, uint) {
        emit Seen(a, a + 1, a + 2);
        uint[3] memory over = [uint(40), 50, 60];
        return (a, a + 1, a + 2, over[i]);
    }

    function throughDifference(uint x) external pure returns (uint, uint) {
        Two memory first = Two(1, 2);
        Two memory second = Two(3, 4);
        assembly ("memory-safe") { mstore(add(add(first, 32), sub(second, first)), x) }
        return (first.b, second.b);
    }

    function cell(uint x) internal pure returns (uint p) {
        assembly ("memory-safe") { p := mload(POINTER) mstore(p, x) mstore(POINTER, add(p, 32)) }
    }
    function cellsInStorage(uint n) external returns (uint r) {
        for (uint i; i < n; i++) kept.push(cell(i + 10));
        for (uint i; i < n; i++) { uint p = kept[i]; assembly { r := add(mul(r, 100), mload(p)) } }
        delete kept;
    }

    // The allocator is bounded, but what it makes outlives its iteration.
    function single(uint x) internal pure returns (uint[] memory r) {
        assembly { function top(at) -> p { p := mload(at) } r := top(0x40) mstore(r, 1) mstore(add(r, 32), x) mstore(0x40, add(r, 64)) }
    }
    function firstKept(uint n) external pure returns (uint) {
        uint[] memory first;
        for (uint i; i < n; i++) { new bytes(1); uint[] memory one = single(i + 7); if (i == 0) first = one; }
        return first[0];
    }

    function padding(uint a) external view returns (bytes32 r) {
        this.throughDifference(~a);
        bytes memory head = "x";
        bytes memory joined = bytes.concat(head, head);
        assembly { r := mload(add(joined, 32)) }
    }

    // A signature that is not valid leaves the output area as it was.
    function carelessRecovery(uint a) external view returns (uint signer) {
        bytes32 digest = keccak256(abi.encode(a, a, a, a, a, a));
        assembly {
            let p := mload(0x40)
            mstore(p, digest)
            pop(staticcall(gas(), 1, p, 128, add(p, 160), 32))
            signer := mload(add(p, 160))
        }
    }

    function firstAddress() external pure returns (uint r) { Two memory first; assembly { r := first } }

    // The encoder writes over the array that it is reading.
    function unallocatedResult() external pure returns (uint[] memory r) {
        assembly { r := sub(mload(0x40), 32) mstore(r, 3) mstore(add(r, 32), 7) mstore(add(r, 64), 8) mstore(add(r, 96), 9) }
    }

    // The load must stay behind the check, or it runs out of gas.
    error Outside(uint);
    function guardedInLoop(uint at, uint n) external pure returns (uint sum) {
        uint[] memory all = new uint[](2);
        uint i;
        do { if (at >= all.length) revert Outside(at); sum += all[at] + i; } while (++i < n);
    }

    // A loop that stores to the borrowed word of the free memory pointer allocates nothing.
    function chainedHashes(uint n) external pure returns (uint r) {
        assembly {
            let saved := mload(0x40)
            mstore(0, 1) mstore(0x20, 2) mstore(0x40, 3)
            for { let i := 0 } lt(i, n) { i := add(i, 1) } { mstore(0x40, keccak256(0, 0x60)) }
            r := mload(0x40)
            mstore(0x40, saved)
        }
    }

    // The call ends in the block, which writes over every spill slot while it still needs its arguments.
    function overwriting(uint a, uint b, uint c, uint d) external pure {
        assembly { calldatacopy(0, calldatasize(), 0x400) mstore(0, a) mstore(32, b) mstore(64, c) mstore(96, d) mstore(128, add(a, d)) return(0, 160) }
    }
}
// ----
// encodedTwice(uint256,uint256) 1 2 -> 1 2 3 60
//   log 0x57ae94ac7b602332e2079f03d70d0a5413db79a93cf94bd97b10e308f502dcbe | 1 2 3
// throughDifference(uint256) 9 -> 2 9
// cellsInStorage(uint256) 3 -> 101112
// firstKept(uint256) 3 -> 7
// padding(uint256) 1 -> "xx"
// carelessRecovery(uint256) 5 -> 0
// firstAddress() -> 128
// unallocatedResult() -> 32 3 32 3 32
// guardedInLoop(uint256,uint256) 0xffffffffff 3 -> revert hex:4e0cd861 0xffffffffff
// guardedInLoop(uint256,uint256) 1 3 -> 3
// chainedHashes(uint256) 3 -> 0x411e46179b33ea8819e7eb7418098a962d73cf8686e60b6ee2a9e93910fe6eeb
// overwriting(uint256,uint256,uint256,uint256) 1 2 3 4 -> 1 2 3 4 5
