// Each operation on words that the compiler cannot know, at the edges of limbs and of signs.
contract C {
    function edge(uint256 index) internal pure returns (uint256) {
        uint256 power = 1 << [0, 5, 8, 32, 63, 64, 128, 200, 255][index / 4];
        unchecked { return [power - 1, power, 0 - power, uint256(keccak256(abi.encode(index))) / power][index % 4]; }
    }
    function all(uint256 a, uint256 b, uint256 c) internal pure returns (bytes32 hash) {
        assembly ("memory-safe") {
            let p := mload(0x40)
            mstore(p, xor(add(a, b), mul(sub(a, b), c)))
            mstore(add(p, 32), xor(div(a, b), not(sdiv(a, c))))
            mstore(add(p, 64), xor(mod(a, b), not(smod(a, c))))
            mstore(add(p, 96), xor(addmod(a, b, c), not(mulmod(a, b, c))))
            mstore(add(p, 128), xor(exp(a, and(b, 0x1ff)), signextend(b, a)))
            mstore(add(p, 160), xor(xor(shl(b, a), shr(b, c)), not(sar(b, a))))
            mstore(add(p, 192), or(or(shl(8, byte(b, a)), shl(16, clz(a))), or(shl(1, slt(a, b)), or(shl(2, gt(a, b)), eq(a, c)))))
            hash := keccak256(p, 224)
        }
    }
    function pairs(uint256 from) external pure returns (bytes32 hash) {
        for (uint256 i = from; i < 36; i += 3) {
            for (uint256 j; j < 36; ++j) hash = keccak256(abi.encode(hash, all(edge(i), edge(j), edge((i * 7 + j * 5) % 36))));
        }
    }
    function narrow(uint32 a, uint32 b) external pure returns (bytes32) { return all(a, b, a >> 3); }
    function swapped(uint256 a, uint256 b, uint256 n) external pure returns (uint256, uint256) {
        for (uint256 i; i < n; ++i) (a, b) = (b, a);
        return (a, b);
    }
    function hashed(uint256 length) external pure returns (bytes32) { return keccak256(new bytes(length)); }
    function far(uint256 place) external pure returns (uint256 word) { assembly { word := mload(place) } }
}
// ----
// pairs(uint256) 0 -> 0x168d7fe11da555aabb8ff1953d199e33d85f9d635f1d8716257f085bb06e2329
// pairs(uint256) 1 -> 0xc5a1ab842107f5f08af66fa6fa4a2a7f3a5c7b509723bce6b6dec539e0ba681d
// pairs(uint256) 2 -> 0x17cfd53667683b362a65deac36cb155bfb474355f682df6d85eb035c28074b27
// narrow(uint32,uint32) 4294967295 3 -> 0x8562478c97da9861bf309aad084dd3d3480ca6310073957dae6750d386486f93
// narrow(uint32,uint32) 7 0 -> 0x6896aaedf981e68f04d0996dd7f8982ba1598bae1860690d5178f45f3444ce29
// swapped(uint256,uint256,uint256) -1 2 3 -> 2 -1
// hashed(uint256) 135 -> 0x29e3704feeca7fb9ba229f0fa04d9b36449cf3ad6e1d85d9cfff3a10df9abc3e
// hashed(uint256) 136 -> 0x3a5912a7c5faa06ee4fe906253e339467a9ce87d533c65be3c15cb231cdb25f9
// hashed(uint256) 300 -> 0x347b017cb0632f78c0c51dfedd8e31b8d2c31e5bf282c1e8c370e45ef8b0f7f0
// far(uint256) 100000 -> 0
// far(uint256) 0x10000000000000000 -> halt
