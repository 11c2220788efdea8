contract C {
    function f() external { uint8 x = 300; }
    function g(uint256[] numbers) external {}
}
// ----
// [6651] TypeError: Give this variable one of these data locations: `memory`, `calldata`.
//  --> main:3:16:
//   |
// 3 |     function g(uint256[] numbers) external {}
//   |                ^^^^^^^^^^^^^^^^^
