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
// early()
//   legacy -> 0
//   via IR -> 42
// operands(uint256) 1
//   legacy -> 3
//   via IR -> 4
// repeated()
//   legacy -> 2
//   via IR -> 1
// topic()
//   legacy ->
//   log 0xf0d4d99b4e35d18e7d6aae74e21fd3b244c5fde30972991330a5b9b947998b4d 0x3ac225168df54212a25c1c01fd35bebfea408fdac2e31ddd6f80a4bbf9a5f1cb | 1
//   via IR ->
//   log 0xf0d4d99b4e35d18e7d6aae74e21fd3b244c5fde30972991330a5b9b947998b4d 0x67fad3bfa1e0321bd021ca805ce14876e50acac8ca8532eda8cbf924da565160 | 1
