// `using` directives.
type Price is uint256;
library Math { function half(uint256) internal pure {} }
function add(Price, Price) pure returns (Price) {}
// case: 8118
using Math for *;
// case: 3349
contract Vault { using {add} for *; }
// case: 2854
contract Vault { using Math for * global; }
// case: 3367
contract Vault { using {add} for Price global; }
// case: 9088
interface Lock { using Math for uint256; }
// case: 4357
contract Vault { using Vault for uint256; }
// case: 9589
using {absent} for Price;
// case: 4167
contract Vault { function double(uint256) internal {} using {double} for uint256; }
// case: 8187
using {Math} for uint256;
// case: 4117
import "other";
using Math for Phase global;
// file: other
enum Phase { Open }
// case: 8841
using Math for uint256 global;
// case: 4731
function zero() {}
using {zero} for uint256;
// case: 6772
library Secret { function mix(uint256) private {} }
using {Secret.mix} for uint256;
// case: 3100
using {add} for bool;
// case: 3320
using {add as +} for Price;
// case: 7775
function sub(Price, Price) view returns (Price) {}
using {sub as -} for Price global;
// case: 5332
enum Phase { Open }
function next(Phase) pure returns (Phase) {}
using {next as ~} for Phase global;
// case: 1884
function scale(Price, uint256) pure returns (Price) {}
using {scale as *} for Price global;
// case: 7743
using {add as ==} for Price global;
// case: 4705
function plus(Price, Price) pure returns (Price) {}
using {add as +, plus as +} for Price global;
// case: 3367
function idle() {}
contract Vault { using {idle} for bool global; }
// ----
// [8118] SyntaxError: Outside a contract, name the type in place of `*`.
//  --> main:5:1:
//   |
// 5 | using Math for *;
//   | ^^^^^^^^^^^^^^^^^
// [3349] SyntaxError: To attach single functions, name the type in place of `*`.
//  --> main:5:18:
//   |
// 5 | contract Vault { using {add} for *; }
//   |                  ^^^^^^^^^^^^^^^^^^
// [2854] SyntaxError: `global` needs a type in place of `*`.
//  --> main:5:18:
//   |
// 5 | contract Vault { using Math for * global; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^
// [3367] SyntaxError: `global` is for directives outside contracts.
//  --> main:5:18:
//   |
// 5 | contract Vault { using {add} for Price global; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9088] SyntaxError: An interface has no code to attach functions in.
//  --> main:5:18:
//   |
// 5 | interface Lock { using Math for uint256; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^
// [4357] TypeError: Name a library, or put functions in braces.
//  --> main:5:24:
//   |
// 5 | contract Vault { using Vault for uint256; }
//   |                        ^^^^^
// [9589] DeclarationError: No single function has this name.
//  --> main:5:8:
//   |
// 5 | using {absent} for Price;
//   |        ^^^^^^
// [4167] TypeError: Only free functions and those of libraries can be attached.
//  --> main:5:62:
//   |
// 5 | contract Vault { function double(uint256) internal {} using {double} for uint256; }
//   |                                                              ^^^^^^
// [8187] TypeError: This is not a function.
//  --> main:5:8:
//   |
// 5 | using {Math} for uint256;
//   |        ^^^^
// [4117] TypeError: `global` is for types defined at the top of this file.
//  --> main:6:1:
//   |
// 6 | using Math for Phase global;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8841] TypeError: `global` is for structs, enums and value types.
//  --> main:5:1:
//   |
// 5 | using Math for uint256 global;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4731] TypeError: A function without parameters cannot be attached.
//  --> main:6:8:
//   |
// 6 | using {zero} for uint256;
//   |        ^^^^
// [6772] TypeError: A private function can be attached only within its library.
//  --> main:6:8:
//   |
// 6 | using {Secret.mix} for uint256;
//   |        ^^^^^^^^^^
// [3100] TypeError: The first parameter is `Price`, which `bool` does not convert to.
//  --> main:5:8:
//   |
// 5 | using {add} for bool;
//   |        ^^^
// [3320] TypeError: Operators are defined in a `global` directive.
//  --> main:5:8:
//   |
// 5 | using {add as +} for Price;
//   |        ^^^
// [7775] TypeError: An operator is defined by a pure free function.
//  --> main:6:8:
//   |
// 6 | using {sub as -} for Price global;
//   |        ^^^
// [5332] TypeError: Only user-defined value types can have operators.
//  --> main:7:8:
//   |
// 7 | using {next as ~} for Phase global;
//   |        ^^^^
// [1884] TypeError: `*` needs one parameter of type `Price` for each operand.
//  --> main:5:15:
//   |
// 5 | function scale(Price, uint256) pure returns (Price) {}
//   |               ^^^^^^^^^^^^^^^^
// [7743] TypeError: `==` must return one `bool`.
//  --> main:4:41:
//   |
// 4 | function add(Price, Price) pure returns (Price) {}
//   |                                         ^^^^^^^
// [4705] TypeError: `+` is defined more than once for this type.
//  --> main:6:8:
//   |
// 6 | using {add as +, plus as +} for Price global;
//   |        ^^^
// [3367] SyntaxError: `global` is for directives outside contracts.
//  --> main:6:18:
//   |
// 6 | contract Vault { using {idle} for bool global; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
