// What a Wasm module does otherwise than the EVM's code: it caches stores, moves memory to make room for the frames of
// recursive functions, and has other routines inside loops.
contract C {
    uint256 lock = 1;
    uint256 slot;

    function restores() external {
        uint256 before = lock;
        lock = 2;
        address(4).staticcall("");
        lock = before;
    }

    function rewrites(uint256 flip) external { lock = lock ^ flip; }
    function storesAndReverts() external { lock = 3; revert("after the store"); }

    function statically() external view returns (bool restored, bool rewritten, uint256 reasonLength) {
        (restored,) = address(this).staticcall{gas: 100_000}(abi.encodeCall(this.restores, ()));
        (rewritten,) = address(this).staticcall{gas: 100_000}(abi.encodeCall(this.rewrites, (0)));
        (, bytes memory reason) = address(this).staticcall{gas: 100_000}(abi.encodeCall(this.storesAndReverts, ()));
        reasonLength = reason.length;
    }

    function gasCountsStores() external returns (bool) {
        lock = 5;
        uint256 before = gasleft();
        slot = 1;
        return before - gasleft() > 20_000;
    }

    function halts() external pure { assembly { invalid() } }

    function haltTakesTheGas() external view returns (bool) {
        uint256 before = gasleft();
        (bool succeeded,) = address(this).staticcall{gas: 500_000}(abi.encodeCall(this.halts, ()));
        return !succeeded && before - gasleft() > 500_000;
    }

    function descend(uint256 depth, uint256 seed, bytes memory kept) internal pure returns (uint256) {
        if (depth == 0) return uint256(keccak256(abi.encode(kept, msg.data)));
        uint256 mixed = uint256(keccak256(abi.encode(seed, depth)));
        return (descend(depth - 1, mixed, kept) >> (depth & 7)) ^ mixed;
    }

    function deep(uint256 depth) external pure returns (uint256, uint256) {
        bytes memory kept = "lies in memory all the while";
        return (descend(depth, 1, kept), descend(depth / 2, 2, kept));
    }

    function step(uint256 a, uint256 b) internal pure returns (uint256, uint256) {
        unchecked { return (b * 3 + (a >> 65), int256(a) < int256(b) ? a - b : uint256(int256(int128(int256(a))) >> 9)); }
    }

    function loops(uint256 a, uint256 b, uint256 rounds) external pure returns (uint256 all) {
        for (uint256 i; i < rounds; ++i) {
            assembly {
                all := add(mul(all, 31), xor(div(a, b), mod(a, b)))
                mstore(add(0x1000, mul(i, 33)), all)
                mstore8(add(0x1001, i), i)
                all := xor(all, shl(i, mload(add(0x1007, mul(i, 20)))))
                all := add(all, calldataload(mul(i, 7)))
            }
            (a, b) = step(a, b);
            if (i % 3 == 0) (a, b) = (b, a);
        }
    }
}
// ----
// statically() -> 0 0 0
// gasCountsStores() -> 1
// haltTakesTheGas() -> 1
// deep(uint256) 90 -> 0xde547d95156c692e1b049b95fbcc77602583dc0348f43c0e53f84ad41786943d 0x3f43c105a88d010a3db46657a8fa78bf065436ad7a5170c6906daab2cb02f178
// loops(uint256,uint256,uint256) 100 7 40 -> 0xf965811ef654cd9f6f4cbaa3ec69dc1c513af0ca03095a3906a56b2cb184b9bb
// loops(uint256,uint256,uint256) 5 0 3 -> 0x4589145b00268b1228b60000000000000000011624566c009a2c48a243000000
// loops(uint256,uint256,uint256) -1 0x10000000000000000 40 -> 0x8698f18d0447efd9ac5bb00843b88263111692dd8712ea33028fc24e152069d
// loops(uint256,uint256,uint256) 0xffffffffffffffff 0x10000000000000003 9 -> 0x40e321fd401637968b35b6ab764e98b4707f14144bb0d676855ea52a4d5a8d15
