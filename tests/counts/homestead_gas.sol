// settings: {"evmVersion": "homestead"}
// counts: CALL
// Before EIP-150 a call fails if it asks for more gas than is left, so its price must be held back, and no more.
contract C {
    function seven() external payable returns (uint256) { return 7; }
    function many() external pure returns (uint256[90] memory all) { all[89] = 8; }
    function plain() external returns (uint256) { return this.seven(); }
    function paid() external returns (uint256) { return this.seven{value: 1}(); }
    function bare() external returns (bool ok) { (ok,) = address(0x1234).call(""); }
    function wide() external view returns (uint256) { return this.many()[89]; }
    function ignored() external view { this.many(); }
    function plainWithLittle() external returns (uint256) { return this.plain{gas: 3000}(); }
    function paidWithLittle() external payable returns (uint256) { return this.paid{gas: 13000}(); }
    function bareWithLittle() external returns (bool) { return this.bare{gas: 28000}(); }
}
// ----
// plainWithLittle() -> 7
//   CALL 1
// paidWithLittle() value:1 -> 7
//   CALL 1
// bareWithLittle() -> 1
//   CALL 1
// wide() -> 8
//   CALL 1
// ignored() ->
//   CALL 1
