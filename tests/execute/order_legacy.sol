// settings: {"viaIR": false}
contract Base { uint256 x; constructor() { x = 42; } function read() internal view returns (uint256) { return x; } }
contract C is Base {
    uint256 public early = read();
    modifier twice() { _; _; }
    function operands(uint256 a) external pure returns (uint256) { return ++a + a; }
    function repeated() external pure twice returns (uint256 r) { r += 1; }
    bytes stored = "a";
    event Seen(bytes indexed topic, uint256 plain);
    function grow() internal returns (uint256) { stored.push("b"); return 1; }
    function topic() external { emit Seen(stored, grow()); }
}
// ----
// early() -> 0
// operands(uint256) 1 -> 3
// repeated() -> 2
// topic() ->
//   log 0xf0d4d99b4e35d18e7d6aae74e21fd3b244c5fde30972991330a5b9b947998b4d 0x3ac225168df54212a25c1c01fd35bebfea408fdac2e31ddd6f80a4bbf9a5f1cb | 1
