type Small is int8;
contract C {
    uint256[] list;
    modifier skipped(uint256) { if (list.length == 7) _; }
    modifier entered(uint256) { _; }
    function refuse() internal pure returns (uint256) { revert("first"); }
    function skippedResult() external skipped(r = 4) returns (uint256 r) {}
    function enteredResult() external entered(r = 4) returns (uint256 r) {}
    function zeroModulus(uint256 modulus) external pure returns (uint256) { return mulmod(refuse(), 1, modulus); }
    function hugePush() external returns (uint256) {
        assembly { sstore(list.slot, shl(64, 1)) }
        list.push(1);
        return list.length;
    }
    function unwrapped(uint256 word) external pure returns (uint256 bits) {
        Small small;
        assembly { small := word }
        int8 plain = Small.unwrap(small);
        assembly { bits := plain }
    }
}
// ----
// skippedResult()
//   legacy -> 4
//   via IR -> 0
// enteredResult() -> 4
// zeroModulus(uint256) 0
//   legacy -> revert hex:4e487b71 18
//   via IR -> revert hex:08c379a0 32 5 "first"
// unwrapped(uint256) 0x101
//   legacy -> 257
//   via IR -> 1
// hugePush()
//   legacy -> 0x10000000000000001
//   via IR -> revert hex:4e487b71 65
