// settings: {"evmVersion": "amsterdam", "experimental": true}
// unlike solc: it stops with "stack too deep".
// Forty values stay on the stack, where only `DUPN` and `SWAPN` reach them. Ninety need spills too.
contract C {
    uint256 noise = 0;

    function forty(uint256 rounds) external returns (uint256 sum) {
// repeat 40: uint256 v# = ++noise;
        for (uint256 i = 0; i < rounds; i++) {
            (v0, v20, v39) = (v39 + 1, v0, v20);
        }
// repeat 40: sum += v# * @;
    }

    function ninety() external returns (uint256 sum) {
// repeat 90: uint256 v# = ++noise;
// repeat 90: sum += v# * @;
    }
}
// ----
// forty(uint256) 0 -> 22140
// forty(uint256) 2 -> 53821
// ninety() -> 574665
