contract C {
    function f(int256 a, address to) external {
        uint8 small = 256;
        uint256 b = a;
        to.transfer(b + small);
    }
}
// ----
// [9574] TypeError: Expected `uint8`, found `literal 256`.
//  --> main:3:9:
//   |
// 3 |         uint8 small = 256;
//   |         ^^^^^^^^^^^^^^^^^
// [9574] TypeError: Expected `uint256`, found `int256`. Convert it explicitly if that is meant.
//  --> main:4:9:
//   |
// 4 |         uint256 b = a;
//   |         ^^^^^^^^^^^^^
// [9862] TypeError: `address` has no member `transfer`; convert it with `payable(..)` first.
//  --> main:5:9:
//   |
// 5 |         to.transfer(b + small);
//   |         ^^^^^^^^^^^
