// Each form of the check for overflow, at the edges of its range.
contract C {
    function product(uint a, uint b) external pure returns (uint) { return a * b; }
    function nonzero(uint a, uint b) external pure returns (uint) { return a * (b | 1); }
    function signed(int a, int b) external pure returns (int) { return a * b; }
    function signedNonzero(int a, int b) external pure returns (int) { require(b != 0); return a * b; }
    function signedSteps(int a, int b) external pure returns (int) { require(b >= 0); return (a + b) ^ (a - b); }
    function scaled(uint a) external pure returns (uint) { return a * 1e18; }
    function scaledNarrow(uint160 a) external pure returns (uint160) { return a * 1000; }
    function narrow(uint160 a, uint64 b) external pure returns (uint160) { return a * b; }
}
// ----
// product(uint256,uint256) 0 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> 0
// product(uint256,uint256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0 -> 0
// product(uint256,uint256) 1 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> -1
// product(uint256,uint256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 1 -> -1
// product(uint256,uint256) 2 0x8000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// product(uint256,uint256) 0x8000000000000000000000000000000000000000000000000000000000000000 2 -> revert hex:4e487b71 17
// product(uint256,uint256) 0x100000000000000000000000000000000 0x100000000000000000000000000000000 -> revert hex:4e487b71 17
// product(uint256,uint256) 0x100000000000000000000000000000000 0xffffffffffffffffffffffffffffffff -> 0xffffffffffffffffffffffffffffffff00000000000000000000000000000000
// product(uint256,uint256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> revert hex:4e487b71 17
// nonzero(uint256,uint256) 0 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> 0
// nonzero(uint256,uint256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0 -> -1
// nonzero(uint256,uint256) 0x8000000000000000000000000000000000000000000000000000000000000000 1 -> 0x8000000000000000000000000000000000000000000000000000000000000000
// nonzero(uint256,uint256) 3 0x5555555555555555555555555555555555555555555555555555555555555555 -> -1
// signed(int256,int256) 0 0x8000000000000000000000000000000000000000000000000000000000000000 -> 0
// signed(int256,int256) 0x8000000000000000000000000000000000000000000000000000000000000000 0 -> 0
// signed(int256,int256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0x8000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// signed(int256,int256) 0x8000000000000000000000000000000000000000000000000000000000000000 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> revert hex:4e487b71 17
// signed(int256,int256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> 1
// signed(int256,int256) 1 0x8000000000000000000000000000000000000000000000000000000000000000 -> 0x8000000000000000000000000000000000000000000000000000000000000000
// signed(int256,int256) 2 0x4000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// signed(int256,int256) 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe 0x4000000000000000000000000000000000000000000000000000000000000000 -> 0x8000000000000000000000000000000000000000000000000000000000000000
// signedNonzero(int256,int256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0x8000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// signedNonzero(int256,int256) 0x8000000000000000000000000000000000000000000000000000000000000000 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> revert hex:4e487b71 17
// signedNonzero(int256,int256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 1 -> -1
// signedNonzero(int256,int256) 1 0x8000000000000000000000000000000000000000000000000000000000000000 -> 0x8000000000000000000000000000000000000000000000000000000000000000
// signedNonzero(int256,int256) 2 0x4000000000000000000000000000000000000000000000000000000000000000 -> revert hex:4e487b71 17
// signedSteps(int256,int256) 0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 1 -> revert hex:4e487b71 17
// signedSteps(int256,int256) 1 0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> revert hex:4e487b71 17
// signedSteps(int256,int256) 0x8000000000000000000000000000000000000000000000000000000000000000 0 -> 0
// signedSteps(int256,int256) 0x8000000000000000000000000000000000000000000000000000000000000000 1 -> revert hex:4e487b71 17
// signedSteps(int256,int256) 0 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff -> revert
// scaled(uint256) 0x12725dd1d243aba0e75fe645cc4873f9e65afe688c928e1f21 -> 0xfffffffffffffffffffffffffffffffffffffffffffffffff7e52fe5afe40000
// scaled(uint256) 0x12725dd1d243aba0e75fe645cc4873f9e65afe688c928e1f22 -> revert hex:4e487b71 17
// scaledNarrow(uint160) 0x4189374bc6a7ef9db22d0e5604189374bc6a7e -> 0xfffffffffffffffffffffffffffffffffffffc30
// scaledNarrow(uint160) 0x4189374bc6a7ef9db22d0e5604189374bc6a7f -> revert hex:4e487b71 17
// narrow(uint160,uint64) 0x1000000000000000000000000 0xffffffffffffffff -> 0xffffffffffffffff000000000000000000000000
// narrow(uint160,uint64) 0x2000000000000000000000000 0x8000000000000000 -> revert hex:4e487b71 17
// narrow(uint160,uint64) 0x8000000000000000000000000000000000000000 0x8000000000000000 -> revert hex:4e487b71 17
