// settings: {"evmVersion": "spuriousDragon"}
// Nothing can tell how much a call has returned, so the results are what the input has left in the output area.
interface Token { function none(uint) external returns (uint, uint); }

contract C {
    function none(uint) external {}
    function f() external returns (uint, uint) { return Token(address(this)).none(5); }
}
// ----
// f() -> 0x2758da1400000000000000000000000000000000000000000000000000000000 0x500000000000000000000000000000000000000000000000000000000
