// One loop for each way in which iterations are counted.
contract C {
    // call: byTest(uint256) 0
    // call: byTest(uint256) 12
    function byTest(uint256 n) external pure returns (uint256 s) {
        for (uint256 i; i < n; ++i) s ^= i;
    }
    // call: byInvariant(uint256) 12
    function byInvariant(uint256 n) external pure returns (uint256 s) {
        for (uint256 i; i != n; ++i) s ^= i;
    }
    // call: byDivision(uint256) 115792089237316195423570985008687907853269984665640564039457584007913129639935
    function byDivision(uint256 x) external pure returns (uint256 s) {
        while (x != 0) {
            s ^= x;
            x /= 10;
        }
    }
    // call: bySearch(uint256,uint256) 1023 0
    // call: bySearch(uint256,uint256) 1024 1024
    function bySearch(uint256 high, uint256 key) external pure returns (uint256 low) {
        while (low < high) {
            uint256 middle = (low + high) / 2;
            if (key <= middle) high = middle;
            else low = middle + 1;
        }
    }
}
// ----
// byDivision(uint256): 3296
// byInvariant(uint256): 129 + 42·n
// bySearch(uint256,uint256): 192 + 106·bits(high)
// byTest(uint256): 172 + 42·n
