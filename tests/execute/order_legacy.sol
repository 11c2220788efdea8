// settings: {"viaIR": false}
contract Base { uint256 x; constructor() { x = 42; } function read() internal view returns (uint256) { return x; } }
contract C is Base {
    uint256 public early = read();
    modifier twice() { _; _; }
    function operands(uint256 a) external pure returns (uint256) { return ++a + a; }
    function repeated() external pure twice returns (uint256 r) { r += 1; }
}
// ----
// early() -> 0
// operands(uint256) 1 -> 3
// repeated() -> 2
