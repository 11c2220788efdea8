// settings: {"optimizer": {"runs": 1000000}}
// A loop that is unrolled in part becomes two loops, and both have a bound.
contract C {
    // call: counted(uint256) 3
    // call: counted(uint256) 41
    function counted(uint256 n) external pure returns (uint256 s) { for (uint256 i; i < n; ++i) s ^= i; }

    // call: sum(uint256[]) 32 5 1 2 3 4 5
    function sum(uint256[] calldata a) external pure returns (uint256 s) { for (uint256 i; i < a.length; ++i) s ^= a[i]; }
}
// ----
// counted(uint256): 161 + 76·n
// sum(uint256[]): 214 + 90·a.length
