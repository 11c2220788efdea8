// Deep in a nest of loops there is no room for a word's growth. `x` must then count as unknown, and
// not as zero, or the log would be left out.
contract C {
    // call: deep(uint256,uint256) 5 1
    function deep(uint256 n, uint256 m) external {
        unchecked {
// repeat 6: for (uint256 a#; a# < m; ++a#)
            {
                uint256 x;
                for (uint256 i; i < n;) {
                    if (x > 5) assembly { log0(0, 10000) }
                    if (i == 0) { ++i; continue; }
                    x += 2;
                    ++i;
                }
            }
        }
    }
}
// ----
// deep(uint256,uint256): 1243 + 80476·iterations@main:15·m·m·m·m·m·m + 68·m + 68·m·m + 68·m·m·m + 68·m·m·m·m + 68·m·m·m·m·m + 72·m·m·m·m·m·m
