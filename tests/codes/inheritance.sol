// Contracts and inheritance.
// case: 5005
contract Base {}
contract Owned is Base {}
contract Vault is Owned, Base {}
// case: 2449
contract Vault is Base {}
contract Base {}
// case: 8758
enum Phase { Open }
contract Vault is Phase {}
// case: 6536
contract Base {}
interface Vault is Base {}
// case: 2571
library Math {}
contract Vault is Math {}
// case: 7927
contract Base { constructor(bool) {} }
contract Vault is Base(true, false) {}
// case: 9827
contract Base { constructor(bool) {} }
contract Vault is Base(1) {}
// case: 1686
contract Vault { function lock(bool) public {} function lock(bool) internal {} }
// case: 5883
contract Vault { event Paid(uint256); event Paid(uint256 indexed); }
// case: 7997
contract Vault { constructor() {} constructor(bool) {} }
// case: 7301
contract Vault { fallback() external {} fallback() external payable {} }
// case: 4046
contract Vault { receive() external payable {} receive() external payable {} }
// case: 1563
contract Base { constructor() {} }
contract Vault is Base { constructor() Base {} }
// case: 3364
contract Base { constructor(bool) {} }
contract Vault is Base(true) { constructor() Base(false) {} }
// case: 3415
contract Base { constructor(bool) {} }
contract Vault is Base {}
// case: 3656
interface Lock { function lock() external; }
contract Vault is Lock {}
// case: 9348
abstract interface Lock {}
// case: 9571
abstract library Math {}
// case: 9469
interface Lock {}
library Math is Lock {}
// case: 9957
library Math { uint256 precision; }
// case: 3628
contract Vault { function lock() public {} fallback() external payable {} }
// case: 1860
contract Vault { function pay91910() public {} function pay95187() public {} }
// case: 9914
contract Vault { function set(Vault) public {} function set(address) public {} }
// case: 6594
pragma abicoder v1;
import "other";
contract Vault is Base {}
// file: other
contract Base { function set(string[] memory) public {} }
// case: 4883
contract Vault { error pay91910(); error pay95187(); }
// case: 7813
contract Vault { function split() public { new Vault(); } }
// case: 7864
// repeat 300: contract Link# { function next() public { new Link@(); } }
contract Link300 {}
// case: 2571
library Math { function add() public virtual {} }
library Fees is Math(1) {}
// case: 9827
contract Base { constructor(uint8, uint8) {} }
contract Vault is Base(true) {}
// case: 7927
interface Base { constructor(uint8); }
contract Vault is Base(1) {}
// ----
// [5005] TypeError: The bases cannot be put in one order. List them from the most basic to the most derived.
//  --> main:4:1:
//   |
// 4 | contract Vault is Owned, Base {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2449] TypeError: Define a base before what inherits it.
//  --> main:2:19:
//   |
// 2 | contract Vault is Base {}
//   |                   ^^^^
// [8758] TypeError: Only a contract or an interface can be inherited.
//  --> main:3:19:
//   |
// 3 | contract Vault is Phase {}
//   |                   ^^^^^
// [6536] TypeError: An interface inherits only from interfaces.
//  --> main:3:20:
//   |
// 3 | interface Vault is Base {}
//   |                    ^^^^
// [2571] TypeError: A library cannot be inherited.
//  --> main:3:19:
//   |
// 3 | contract Vault is Math {}
//   |                   ^^^^
// [7927] TypeError: This takes 1 arguments, and is given 2.
//  --> main:3:19:
//   |
// 3 | contract Vault is Base(true, false) {}
//   |                   ^^^^^^^^^^^^^^^^^
// [9827] TypeError: Expected `bool`, found `literal 1`.
//  --> main:3:24:
//   |
// 3 | contract Vault is Base(1) {}
//   |                        ^
// [1686] DeclarationError: Another declaration has this name and the same parameter types.
//  --> main:2:18:
//   |
// 2 | contract Vault { function lock(bool) public {} function lock(bool) internal {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: It is here.
//  --> main:2:48:
//   |
// 2 | contract Vault { function lock(bool) public {} function lock(bool) internal {} }
//   |                                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5883] DeclarationError: Another declaration has this name and the same parameter types.
//  --> main:2:18:
//   |
// 2 | contract Vault { event Paid(uint256); event Paid(uint256 indexed); }
//   |                  ^^^^^^^^^^^^^^^^^^^^
// Note: It is here.
//  --> main:2:39:
//   |
// 2 | contract Vault { event Paid(uint256); event Paid(uint256 indexed); }
//   |                                       ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7997] DeclarationError: A contract has at most one function of this kind.
//  --> main:2:35:
//   |
// 2 | contract Vault { constructor() {} constructor(bool) {} }
//   |                                   ^^^^^^^^^^^^^^^^^^^^
// [7301] DeclarationError: A contract has at most one function of this kind.
//  --> main:2:41:
//   |
// 2 | contract Vault { fallback() external {} fallback() external payable {} }
//   |                                         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4046] DeclarationError: A contract has at most one function of this kind.
//  --> main:2:48:
//   |
// 2 | contract Vault { receive() external payable {} receive() external payable {} }
//   |                                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1563] DeclarationError: Give the base its arguments in parentheses, or leave it out.
//  --> main:3:40:
//   |
// 3 | contract Vault is Base { constructor() Base {} }
//   |                                        ^^^^
// [3364] DeclarationError: `Base` is given constructor arguments twice.
//  --> main:3:46:
//   |
// 3 | contract Vault is Base(true) { constructor() Base(false) {} }
//   |                                              ^^^^^^^^^^^
// Note: It is also given them here.
//  --> main:3:19:
//   |
// 3 | contract Vault is Base(true) { constructor() Base(false) {} }
//   |                   ^^^^^^^^^^
// [3415] TypeError: The constructor of `Base` needs arguments. Give them, or mark this contract `abstract`.
//  --> main:3:1:
//   |
// 3 | contract Vault is Base {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^
// [3656] TypeError: `lock` has no implementation. Give it one, or mark the contract `abstract`.
//  --> main:3:1:
//   |
// 3 | contract Vault is Lock {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^
// Note: It is declared here.
//  --> main:2:18:
//   |
// 2 | interface Lock { function lock() external; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^
// [9348] TypeError: An interface is abstract by nature. Remove `abstract`.
//  --> main:2:1:
//   |
// 2 | abstract interface Lock {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9571] TypeError: A library cannot be abstract.
//  --> main:2:1:
//   |
// 2 | abstract library Math {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^
// [9469] TypeError: A library cannot inherit.
//  --> main:3:1:
//   |
// 3 | library Math is Lock {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^
// [9957] TypeError: A library has no state. Make the variable `constant`.
//  --> main:2:16:
//   |
// 2 | library Math { uint256 precision; }
//   |                ^^^^^^^^^^^^^^^^^
// [3628] Warning: Plain transfers of Ether reach the fallback function. Add `receive()` to handle them.
//  --> main:2:1:
//   |
// 2 | contract Vault { function lock() public {} fallback() external payable {} }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1860] TypeError: `pay91910()` and `pay95187()` have the same selector. Rename one.
//  --> main:2:1:
//   |
// 2 | contract Vault { function pay91910() public {} function pay95187() public {} }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9914] TypeError: Another function is also `set(address)` to callers. Rename one.
//  --> main:2:48:
//   |
// 2 | contract Vault { function set(Vault) public {} function set(address) public {} }
//   |                                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6594] TypeError: The inherited `set(string[])` needs ABI coder v2. Remove `pragma abicoder v1`.
//  --> main:4:1:
//   |
// 4 | contract Vault is Base {}
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^
// [4883] TypeError: This error has the selector of `pay91910()`. Rename one.
//  --> main:2:42:
//   |
// 2 | contract Vault { error pay91910(); error pay95187(); }
//   |                                          ^^^^^^^^
// [7813] TypeError: This embeds a contract's code within itself. Deploy it through a separate factory.
//  --> main:2:44:
//   |
// 2 | contract Vault { function split() public { new Vault(); } }
//   |                                            ^^^^^^^^^
// [7864] TypeError: Contracts may embed one another fewer than 256 deep.
//    --> main:257:1:
//     |
// 257 | contract Link255 { function next() public { new Link256(); } }
//     | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2571] TypeError: A library cannot be inherited.
//  --> main:3:17:
//   |
// 3 | library Fees is Math(1) {}
//   |                 ^^^^
// [9827] TypeError: Expected `uint8`, found `bool`.
//  --> main:3:24:
//   |
// 3 | contract Vault is Base(true) {}
//   |                        ^^^^
// [7927] TypeError: This takes 0 arguments, and is given 1.
//  --> main:3:19:
//   |
// 3 | contract Vault is Base(1) {}
//   |                   ^^^^^^^
