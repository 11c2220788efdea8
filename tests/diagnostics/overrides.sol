contract A { function f() public {} function g() public virtual {} }
contract B is A { function f() public override {} function g() public {} }
interface I { function h() external; }
contract C is I {}
// ----
// [4334] TypeError: Mark this `virtual` so that it can be overridden.
//  --> main:1:14:
//   |
// 1 | contract A { function f() public {} function g() public virtual {} }
//   |              ^^^^^^^^^^^^^^^^^^^^^^
// Note: It is overridden here.
//  --> main:2:19:
//   |
// 2 | contract B is A { function f() public override {} function g() public {} }
//   |                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9456] TypeError: This overrides something in a base. Mark it `override`.
//  --> main:2:51:
//   |
// 2 | contract B is A { function f() public override {} function g() public {} }
//   |                                                   ^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:1:37:
//   |
// 1 | contract A { function f() public {} function g() public virtual {} }
//   |                                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3656] TypeError: `h` has no implementation. Give it one, or mark the contract `abstract`.
//  --> main:4:1:
//   |
// 4 | contract C is I {}
//   | ^^^^^^^^^^^^^^^^^^
// Note: It is declared here.
//  --> main:3:15:
//   |
// 3 | interface I { function h() external; }
//   |               ^^^^^^^^^^^^^^^^^^^^^^
