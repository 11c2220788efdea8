uint256 constant SIZE = 3;
struct Item { uint256 id; }
library Shelf { struct Row { uint256 id; } }
interface Store { function put(uint256) external; }
contract Sized { constructor(uint256) {} }
// case: 7576
contract A is Sized(own()) { function own() internal returns (uint256) {} }
// case: 7920
contract A is Sized(new Own[](1).length) { struct Own { uint256 id; } }
// case: 5462
interface A { function f(bool[SIZE] memory, uint256 SIZE) external; }
// case: 5462
struct A { bool[SIZE] flags; uint256 SIZE; }
// case: 5462
event A(uint256 SIZE, bool[SIZE]);
// case: 5172
function f(Item[] memory Item) {}
// case: 7920
function f(Shelf.Row memory) returns (uint256 Shelf) {}
// case: 5172
function f(function() external returns (Store) g) { try g() returns (Store Store) {} catch {} }
// case: 2333
function f(function(uint256 x, bool x) internal) {}
// case: 9301
contract A is Store { function put(uint256 Store) external override(Store) {} }
// case: 1430
contract A is Store {
    /// @inheritdoc Store
    function put(uint256 Store) external {}
}
// case: 3415
contract A is Sized { constructor(uint256 Sized) Sized(1) {} }
// ----
// [7576] DeclarationError: `own` is not declared, or not visible here.
//  --> main:6:21:
//   |
// 6 | contract A is Sized(own()) { function own() internal returns (uint256) {} }
//   |                     ^^^
// [7920] DeclarationError: No single declaration has this name.
//  --> main:6:25:
//   |
// 6 | contract A is Sized(new Own[](1).length) { struct Own { uint256 id; } }
//   |                         ^^^
// [5462] TypeError: A length is a literal, or arithmetic on literals and on constants that are declared before it.
//  --> main:6:31:
//   |
// 6 | interface A { function f(bool[SIZE] memory, uint256 SIZE) external; }
//   |                               ^^^^
// [5462] TypeError: A length is a literal, or arithmetic on literals and on constants that are declared before it.
//  --> main:6:17:
//   |
// 6 | struct A { bool[SIZE] flags; uint256 SIZE; }
//   |                 ^^^^
// [5462] TypeError: A length is a literal, or arithmetic on literals and on constants that are declared before it.
//  --> main:6:28:
//   |
// 6 | event A(uint256 SIZE, bool[SIZE]);
//   |                            ^^^^
// [5172] TypeError: This name is not a type.
//  --> main:6:12:
//   |
// 6 | function f(Item[] memory Item) {}
//   |            ^^^^
// [7920] DeclarationError: No single declaration has this name.
//  --> main:6:12:
//   |
// 6 | function f(Shelf.Row memory) returns (uint256 Shelf) {}
//   |            ^^^^^^^^^
// [5172] TypeError: This name is not a type.
//  --> main:6:70:
//   |
// 6 | function f(function() external returns (Store) g) { try g() returns (Store Store) {} catch {} }
//   |                                                                      ^^^^^
// [2333] DeclarationError: `x` is already declared. Rename one of the two.
//  --> main:6:32:
//   |
// 6 | function f(function(uint256 x, bool x) internal) {}
//   |                                ^^^^^^
// Note: The other declaration is here.
//  --> main:6:21:
//   |
// 6 | function f(function(uint256 x, bool x) internal) {}
//   |                     ^^^^^^^^^
// [9301] TypeError: This is not a contract.
//  --> main:6:69:
//   |
// 6 | contract A is Store { function put(uint256 Store) external override(Store) {} }
//   |                                                                     ^^^^^
// [1430] DocstringParsingError: `@inheritdoc` names `Store`, which is not a contract.
//  --> main:7:5:
//   |
// 7 |     /// @inheritdoc Store
//   |     ^^^^^^^^^^^^^^^^^^^^^
// [3415] TypeError: The constructor of `Sized` needs arguments. Give them, or mark this contract `abstract`.
//  --> main:6:1:
//   |
// 6 | contract A is Sized { constructor(uint256 Sized) Sized(1) {} }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
