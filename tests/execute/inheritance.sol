abstract contract Base {
    uint256 public trail;
    uint256 immutable start;
    constructor(uint256 first) { start = first; }
    modifier noted(uint256 digit) virtual { note(digit); _; note(digit); }
    function note(uint256 digit) internal { trail = trail * 10 + digit; }
    function step() internal virtual { note(start); }
}
abstract contract Left is Base { function step() internal virtual override { note(2); super.step(); } }
abstract contract Right is Base { function step() internal virtual override { note(3); super.step(); } }
contract C is Left, Right {
    function() internal stored = step;
    function() internal unset;
    constructor(uint256 first) Base(first + 1) {}
    function step() internal override(Left, Right) noted(9) { super.step(); }
    function run() external returns (uint256) { stored(); return trail; }
    function broken() external { unset(); }
}
// ----
// constructor 6 ->
// run() -> 93279
// broken() -> revert hex:4e487b71 81
