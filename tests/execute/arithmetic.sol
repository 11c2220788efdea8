contract C {
    function add8(uint8 a, uint8 b) external pure returns (uint8) { return a + b; }
    function subSigned(int256 a, int256 b) external pure returns (int256) { return a - b; }
    function mulSigned(int256 a, int256 b) external pure returns (int256) { return a * b; }
    function mul200(uint200 a, uint200 b) external pure returns (uint200) { return a * b; }
    function divide(int8 a, int8 b) external pure returns (int8, int8) { return (a / b, a % b); }
    function power(int16 base, uint8 exponent) external pure returns (int16) { return base ** exponent; }
    function tens(uint256 exponent) external pure returns (bool) { return 10 ** exponent > 0; }
    function cube(uint32 base) external pure returns (uint32) { return base ** 3; }
    function wraps(uint8 a) external pure returns (uint8, int8) { unchecked { return (a * a + 1, -int8(a)); } }
    function shifts(int8 a, bytes2 b) external pure returns (int8, int8, bytes2) { return (a >> 2, a << 6, b >> 12); }
}
// ----
// add8(uint8,uint8) 200 55 -> 255
// add8(uint8,uint8) 200 56 -> revert hex:4e487b71 17
// add8(uint8,uint8) 256 0 -> revert
// subSigned(int256,int256) -5 -7 -> 2
// subSigned(int256,int256) 0 0x8000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// mulSigned(int256,int256) -3 7 -> -21
// mulSigned(int256,int256) -1 0x8000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// mul200(uint200,uint200) 0x100000000000000000000000000000000 0x100000000000000000000000000000000 -> revert hex:4e487b71 17
// divide(int8,int8) -7 2 -> -3 -1
// divide(int8,int8) -128 -1 -> revert hex:4e487b71 17
// divide(int8,int8) 1 0 -> revert hex:4e487b71 18
// power(int16,uint8) -2 15 -> -32768
// power(int16,uint8) 2 15 -> revert hex:4e487b71 17
// tens(uint256) 77 -> 1
// tens(uint256) 78 -> revert hex:4e487b71 17
// cube(uint32) 1625 -> 4291015625
// cube(uint32) 1626 -> revert hex:4e487b71 17
// wraps(uint8) 128 -> 1 -128
// shifts(int8,bytes2) -7 "ab" -> -2 64 0x6000000000000000000000000000000000000000000000000000000000000
