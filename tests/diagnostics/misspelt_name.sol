contract C {
    uint256 balance;
    function f() external view returns (uint256) { return balanse; }
}
// ----
// [7576] DeclarationError: `balanse` is not declared, or not visible here. Did you mean `balance`?
//  --> main:3:59:
//   |
// 3 |     function f() external view returns (uint256) { return balanse; }
//   |                                                           ^^^^^^^
