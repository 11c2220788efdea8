uint256 constant START = 7;
uint256 constant seed = 3;
function pick() pure returns (uint256) { return 10; }
struct Pair { uint256 a; uint256 b; }

contract Seeded {
    uint256 public seed;
    constructor(uint256 first) { seed = first; }
}
// A header sees the names of the file, although the contract declares or inherits the same ones.
contract C is Seeded(seed + pick() + Pair(100, 200).b + C.OWN) layout at START {
    uint256 constant START = 70;
    uint256 constant OWN = 4000;
    struct Pair { uint256 b; uint256 a; }
    function pick() internal pure returns (uint256) { return 20; }
    function slot() external pure returns (uint256 s) { assembly { s := seed.slot } }
}
// ----
// seed() -> 4213
// slot() -> 7
