// settings: {"evmVersion": "amsterdam", "experimental": true}
// unlike solc: it stops with "stack too deep".
// Forty values stay on the stack, where only `DUPN` and `SWAPN` reach them. Ninety need spills too.
contract C {
    uint256 noise = 0;

    function forty(uint256 rounds) external returns (uint256 sum) {
        uint256 first = ++noise;
// repeat 38: uint256 v# = ++noise;
        uint256 last = ++noise;
        for (uint256 i = 0; i < rounds; i++) {
            (first, last) = (last + 1, first);
        }
// repeat 38: sum += v# * @;
        sum += first * 1000 + last;
    }

    function ninety() external returns (uint256 sum) {
// repeat 90: uint256 v# = ++noise;
// repeat 90: sum += v# * @;
    }
}
// ----
// forty(uint256) 0 -> 20800
// forty(uint256) 2 -> 91481
// ninety() -> 574665
