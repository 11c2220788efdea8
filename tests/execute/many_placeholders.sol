// There are too many `_` here to give each a copy of the body.
contract C {
    struct Tally { uint256 runs; }
    Tally tally;
    uint256 public built;
    modifier twice() { _; _; }
    modifier thrice(uint256) { for (uint256 i; i < 2; i++) _; _; }
    modifier either(bool first) { uint256 own = tally.runs; if (first) { _; return; } _; tally.runs += own; }
    constructor(uint256 step) twice twice twice { built += step++; }

    function carried(uint256 a) external twice twice twice twice returns (uint256 r, uint256 last) {
        r += 1;
        last = a++;
    }
    function assignedByArgument(uint256 a) external twice twice twice thrice(r += ++a) twice twice returns (uint256 r) {
        r += a;
    }
    function returned(uint256 a) external either(a > 1) either(a > 2) either(a > 3) twice returns (uint256) {
        if (a == 0) return ++tally.runs;
        tally.runs += a;
    }
    function references(bytes calldata data) external twice twice twice returns (uint256[2] memory counts, uint256) {
        data = data[1:];
        counts[0]++;
        return (counts, data.length);
    }
    function recursive(uint256 depth) public twice twice twice returns (uint256 r) {
        r += depth == 0 ? 1 : recursive(depth - 1);
    }
    function inAssembly(uint256 at) external twice twice twice returns (uint256 r) {
        assembly { mstore(at, add(mload(at), 1)) r := mload(at) }
    }
}
// ----
// constructor 1 ->
// built()
//   legacy -> 36
//   via IR -> 8
// carried(uint256) 5
//   legacy -> 16 20
//   via IR -> 1 5
// assignedByArgument(uint256) 1
//   legacy -> 572
//   via IR -> 4
// returned(uint256) 0 -> 2
// returned(uint256) 3 -> 0
// returned(uint256) 0 -> 12
// references(bytes) 32 10 "0123456789"
//   legacy -> 8 0 2
//   via IR -> 8 0 9
// recursive(uint256) 2
//   legacy -> 512
//   via IR -> 1
// inAssembly(uint256) 1024 -> 8
