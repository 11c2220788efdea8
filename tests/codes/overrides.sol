// Overriding.
// case: 1456
contract Base { modifier locked() { _; } }
contract Vault is Base { bool public override locked; }
// case: 5631
contract Base { function locked() public virtual {} }
contract Vault is Base { modifier locked() override { _; } }
// case: 1469
contract Base { modifier locked() { _; } }
contract Vault is Base { function locked() public override {} }
// case: 8022
contract Vault { uint256 internal override total; }
// case: 6480
contract Left { function lock() public virtual {} }
contract Right { function lock() public virtual {} }
contract Vault is Left, Right {}
// case: 4520
contract Base { function lock() public virtual {} }
contract Vault is Base { function lock() public override(Base, Base) {} }
// case: 9301
enum Phase { Open }
contract Base { function lock() public virtual {} }
contract Vault is Base { function lock() public override(Phase) {} }
// case: 7792
contract Vault { function lock() public override {} }
// case: 4327
contract Left { function lock() public virtual {} }
contract Right { function lock() public virtual {} }
contract Vault is Left, Right { function lock() public override(Left) {} }
// case: 2353
contract Other {}
contract Base { function lock() public virtual {} }
contract Vault is Base { function lock() public override(Base, Other) {} }
// case: 1452
contract Base { uint256 public total; }
contract Vault is Base { function total() external view override returns (uint256) {} }
// case: 4334
contract Base { function lock() public {} }
contract Vault is Base { function lock() public override {} }
// case: 1078
contract Base { modifier until(uint256) virtual { _; } }
contract Vault is Base { modifier until(uint64) override { _; } }
// case: 9456
contract Base { function lock() public virtual {} }
contract Vault is Base { function lock() public {} }
// case: 5225
contract Base { function total() public view virtual returns (uint256) {} }
contract Vault is Base { uint256 public override total; }
// case: 9098
contract Base { function lock() public virtual {} }
contract Vault is Base { function lock() external override {} }
// case: 4822
contract Base { function total() public virtual returns (uint256) {} }
contract Vault is Base { function total() public override returns (uint128) {} }
// case: 7723
contract Base { function set(bytes memory) public virtual {} }
contract Vault is Base { function set(bytes calldata) public override {} }
// case: 1443
contract Base { function data() public virtual returns (bytes memory) {} }
contract Vault is Base { function data() public override returns (bytes calldata) {} }
// case: 6959
contract Base { function peek() public view virtual {} }
contract Vault is Base { function peek() public override {} }
// case: 4593
contract Base { function lock() public virtual {} }
abstract contract Vault is Base { function lock() public virtual override; }
// case: 7920
function run() override(Absent) {}
// case: 7920
contract Vault { bool override(Absent) open; }
// case: 4520
contract Vault { function run() public override(run, run) {} }
// case: 1686
contract Base { function run() public virtual {} function run() public virtual {} }
contract Left is Base { function run() public override {} }
contract Right is Base {}
// ----
// [1456] TypeError: A modifier overrides, and is overridden by, a modifier only.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { bool public override locked; }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5631] TypeError: A modifier overrides, and is overridden by, a modifier only.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { modifier locked() override { _; } }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1469] TypeError: A modifier overrides, and is overridden by, a modifier only.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function locked() public override {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8022] TypeError: Only a public state variable can override.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256 internal override total; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6480] TypeError: Several bases define `lock`. Override it here.
//  --> main:4:1:
//   |
// 4 | contract Vault is Left, Right {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4520] TypeError: This base is named twice.
//  --> main:3:64:
//   |
// 3 | contract Vault is Base { function lock() public override(Base, Base) {} }
//   |                                                                ^^^^
// [9301] TypeError: This is not a contract.
//  --> main:4:58:
//   |
// 4 | contract Vault is Base { function lock() public override(Phase) {} }
//   |                                                          ^^^^^
// [7792] TypeError: No base has anything for this to override. Remove `override`.
//  --> main:2:41:
//   |
// 2 | contract Vault { function lock() public override {} }
//   |                                         ^^^^^^^^
// [4327] TypeError: Name every overridden base: `override(Left, Right)`.
//  --> main:4:56:
//   |
// 4 | contract Vault is Left, Right { function lock() public override(Left) {} }
//   |                                                        ^^^^^^^^^^^^^^
// [2353] TypeError: Name only the overridden bases: `override(Base)`.
//  --> main:4:49:
//   |
// 4 | contract Vault is Base { function lock() public override(Base, Other) {} }
//   |                                                 ^^^^^^^^^^^^^^^^^^^^^
// [1452] TypeError: A public state variable cannot be overridden.
//  --> main:2:17:
//   |
// 2 | contract Base { uint256 public total; }
//   |                 ^^^^^^^^^^^^^^^^^^^^
// Note: It is overridden here.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function total() external view override returns (uint256) {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4334] TypeError: Mark this `virtual` so that it can be overridden.
//  --> main:2:17:
//   |
// 2 | contract Base { function lock() public {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: It is overridden here.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function lock() public override {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1078] TypeError: An override keeps the modifier's parameters.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { modifier until(uint64) override { _; } }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { modifier until(uint256) virtual { _; } }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9456] TypeError: This overrides something in a base. Mark it `override`.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function lock() public {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function lock() public virtual {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5225] TypeError: A variable overrides only an external function.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { uint256 public override total; }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function total() public view virtual returns (uint256) {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9098] TypeError: An override keeps the visibility.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function lock() external override {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function lock() public virtual {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4822] TypeError: An override keeps the result types.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function total() public override returns (uint128) {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function total() public virtual returns (uint256) {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7723] TypeError: An override keeps the parameters' data locations.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function set(bytes calldata) public override {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function set(bytes memory) public virtual {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1443] TypeError: An override keeps the results' data locations.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function data() public override returns (bytes calldata) {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function data() public virtual returns (bytes memory) {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6959] TypeError: An override may only tighten mutability, and keeps `payable`.
//  --> main:3:26:
//   |
// 3 | contract Vault is Base { function peek() public override {} }
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function peek() public view virtual {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4593] TypeError: An override of something implemented needs a body.
//  --> main:3:35:
//   |
// 3 | abstract contract Vault is Base { function lock() public virtual override; }
//   |                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: The overridden declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { function lock() public virtual {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7920] DeclarationError: No single declaration has this name.
//  --> main:2:25:
//   |
// 2 | function run() override(Absent) {}
//   |                         ^^^^^^
// [7920] DeclarationError: No single declaration has this name.
//  --> main:2:32:
//   |
// 2 | contract Vault { bool override(Absent) open; }
//   |                                ^^^^^^
// [4520] TypeError: This base is named twice.
//  --> main:2:54:
//   |
// 2 | contract Vault { function run() public override(run, run) {} }
//   |                                                      ^^^
// [1686] DeclarationError: Another declaration has this name and the same parameter types.
//  --> main:2:17:
//   |
// 2 | contract Base { function run() public virtual {} function run() public virtual {} }
//   |                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: It is here.
//  --> main:2:50:
//   |
// 2 | contract Base { function run() public virtual {} function run() public virtual {} }
//   |                                                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
