contract C {
    function extract(uint256 a) external pure returns (uint48, uint8, uint8, uint256) {
        return (uint48(a >> 160), uint8(a >> 248), uint8(a), (a & (0xff << 168)) >> 168);
    }
    function place(uint256 a) external pure returns (uint256, uint256, uint256, uint256) {
        return (uint256(uint8(a >> 8)) << 200, a >> 5 << 5, uint256(uint128(a)) << 136, (a << 200) >> 100 >> 156);
    }
    function straddle(uint256 a) external pure returns (uint256, uint256) {
        return ((a >> 4) & 0xff, (a & 0xff00ff00) >> 8);
    }
}
// ----
// extract(uint256) 0x0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f20 -> 0x708090a0b0c 1 32 11
// extract(uint256) -1 -> 0xffffffffffff 255 255 255
// place(uint256) 0x0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f3f -> 0x1f00000000000000000000000000000000000000000000000000 0x102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f20 0x12131415161718191a1b1c1d1e1f3f0000000000000000000000000000000000 0
// place(uint256) -1 -> 0xff00000000000000000000000000000000000000000000000000 -32 0xffffffffffffffffffffffffffffff0000000000000000000000000000000000 0
// straddle(uint256) 0x0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f20 -> 242 1900575
