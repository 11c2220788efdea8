uint256 constant FIRST = 2;
// case: 5462
struct S { bool[FIRST + LATER] flags; }
uint256 constant LATER = 1;
// case: 9553
function f(bool[erc7201(hex"c3")] storage) {}
// case: 6896
uint256 constant SLOT = erc7201(7);
// case: 2990
event E(bool[1__0]);
// case: 1534
contract C { mapping(bool => bytes32[2**254][4][]) m; }
// case: 7920
function f(Heir.S memory) {}
contract Root { struct S { bool b; } }
contract Heir is Root {}
// case: 5347
function f(function() external g) { try (g()) {} catch {} }
// ----
