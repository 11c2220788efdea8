// Variables and constants.
// case: 8342
uint256 total;
// case: 9825
contract Vault { bool transient entered = true; }
// case: 2197
contract Vault { uint256 transient immutable total; }
// case: 1788
function pay(uint256 constant amount) {}
// case: 8297
function pay(uint256 immutable amount) {}
// case: 7985
// settings: {"evmVersion": "shanghai"}
contract Vault { bool transient entered; }
// case: 9259
uint256[2] constant FEES = [1, 2];
// case: 6651
function hash(bytes data) {}
// case: 4061
function list(mapping(address => bool) memory owners) {}
// case: 8274
interface Lock { uint256 delay; }
// case: 6280
contract Vault { mapping(address => bool) old; mapping(address => bool) owners = old; }
// case: 4266
uint256 constant FEE;
// case: 8349
contract Vault { uint256 constant START = block.number; }
// case: 6377
contract Vault { string immutable name = "vault"; }
// case: 3366
contract Vault { function() external immutable hook; }
// case: 2763
pragma abicoder v1;
struct Inner { bool flag; }
struct Outer { Inner inner; }
contract Vault { Outer public state; }
// case: 5359
struct Book { mapping(address => bool) owners; }
contract Vault { Book public book; }
// case: 6744
contract Vault { function() internal public hook; }
// case: 6161
uint256 constant LOW = HIGH - 1;
uint256 constant HIGH = LOW + 1;
// case: 7380
// repeat 300: uint256 constant STEP# = STEP@;
uint256 constant STEP300 = 1;
// case: 5210
uint256 constant SIZE = SIZE + 1;
contract Vault { bool[SIZE] flags; }
// case: 3667
int8 constant LOWEST = -128;
contract Vault { bool[-LOWEST] flags; }
// case: 6020
uint8 constant SIZE = 4;
contract Vault { bool[SIZE + -1] flags; }
// case: 2643
uint8 constant SIZE = 200;
contract Vault { bool[SIZE + SIZE] flags; }
// case: 1834
contract Vault { bool[] transient flags; }
// ----
// [8342] DeclarationError: A variable outside a contract must be `constant`.
//  --> main:2:1:
//   |
// 2 | uint256 total;
//   | ^^^^^^^^^^^^^
// [9825] DeclarationError: A transient variable starts each transaction at zero, so it has no initial value.
//  --> main:2:18:
//   |
// 2 | contract Vault { bool transient entered = true; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2197] DeclarationError: A transient variable is neither constant nor immutable.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256 transient immutable total; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1788] DeclarationError: Only state variables and those at file level can be `constant`.
//  --> main:2:14:
//   |
// 2 | function pay(uint256 constant amount) {}
//   |              ^^^^^^^^^^^^^^^^^^^^^^^
// [8297] DeclarationError: Only a state variable can be `immutable`.
//  --> main:2:14:
//   |
// 2 | function pay(uint256 immutable amount) {}
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^
// [7985] DeclarationError: Transient storage needs `evmVersion` cancun or later.
//  --> main:3:18:
//   |
// 3 | contract Vault { bool transient entered; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^
// [9259] TypeError: A constant is of a value type, `bytes` or `string`.
//  --> main:2:1:
//   |
// 2 | uint256[2] constant FEES = [1, 2];
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6651] TypeError: Give this variable one of these data locations: `memory`, `calldata`, `storage`.
//  --> main:2:15:
//   |
// 2 | function hash(bytes data) {}
//   |               ^^^^^^^^^^
// [4061] TypeError: A type with a mapping can only be in storage.
//  --> main:2:15:
//   |
// 2 | function list(mapping(address => bool) memory owners) {}
//   |               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8274] TypeError: An interface has no variables.
//  --> main:2:18:
//   |
// 2 | interface Lock { uint256 delay; }
//   |                  ^^^^^^^^^^^^^
// [6280] TypeError: A type with a mapping cannot be assigned.
//  --> main:2:48:
//   |
// 2 | contract Vault { mapping(address => bool) old; mapping(address => bool) owners = old; }
//   |                                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4266] TypeError: A constant needs a value.
//  --> main:2:1:
//   |
// 2 | uint256 constant FEE;
//   | ^^^^^^^^^^^^^^^^^^^^
// [8349] TypeError: This value is not known at compile time. Use `immutable`.
//  --> main:2:43:
//   |
// 2 | contract Vault { uint256 constant START = block.number; }
//   |                                           ^^^^^^^^^^^^
// [6377] TypeError: Only value types can be immutable.
//  --> main:2:18:
//   |
// 2 | contract Vault { string immutable name = "vault"; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3366] TypeError: An external function cannot be immutable.
//  --> main:2:18:
//   |
// 2 | contract Vault { function() external immutable hook; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2763] TypeError: The getter needs ABI coder v2.
//  --> main:5:18:
//   |
// 5 | contract Vault { Outer public state; }
//   |                  ^^^^^^^^^^^^^^^^^^
// [5359] TypeError: The struct has only mappings and arrays, so its getter would give nothing.
//  --> main:3:18:
//   |
// 3 | contract Vault { Book public book; }
//   |                  ^^^^^^^^^^^^^^^^
// [6744] TypeError: This variable cannot be public. Its type has no encoding.
//  --> main:2:18:
//   |
// 2 | contract Vault { function() internal public hook; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6161] TypeError: This constant is defined through itself.
//  --> main:2:1:
//   |
// 2 | uint256 constant LOW = HIGH - 1;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7380] DeclarationError: A constant is defined through fewer than 256 others.
//    --> main:257:1:
//     |
// 257 | uint256 constant STEP255 = STEP256;
//     | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5210] TypeError: This constant is defined through itself, or through more than 32 others.
//  --> main:2:1:
//   |
// 2 | uint256 constant SIZE = SIZE + 1;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3667] TypeError: This constant overflows `int8`. Use a wider type.
//  --> main:3:23:
//   |
// 3 | contract Vault { bool[-LOWEST] flags; }
//   |                       ^^^^^^^
// [6020] TypeError: `+` does not apply to `uint8` and `literal -1`.
//  --> main:3:23:
//   |
// 3 | contract Vault { bool[SIZE + -1] flags; }
//   |                       ^^^^^^^^^
// [2643] TypeError: This constant overflows `uint8`. Use a wider type.
//  --> main:3:23:
//   |
// 3 | contract Vault { bool[SIZE + SIZE] flags; }
//   |                       ^^^^^^^^^^^
// [1834] UnimplementedFeatureError: Only value types can be transient.
// Note: This variable is of another type.
//  --> main:2:18:
//   |
// 2 | contract Vault { bool[] transient flags; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^
