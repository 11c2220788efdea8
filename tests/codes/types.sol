// Structs, enums, value types, events, errors and type names.
// case: 5306
struct Position {}
// case: 2046
struct Node { Node next; }
// case: 5651
// unlike solc: it points at another struct of the chain.
// repeat 300: struct Level# { Level@ inner; }
struct Level300 { bool flag; }
// case: 1611
enum Code {
// repeat 256: Code#,
Last }
// case: 8129
type Name is string;
// case: 8657
enum Phase { Open }
type Stage is Phase;
// case: 8598
event Moved(bool indexed, bool indexed, bool indexed, bool indexed, bool indexed) anonymous;
// case: 7249
event Moved(bool indexed, bool indexed, bool indexed, bool indexed);
// case: 1855
error Panic(uint256 code);
// case: 2855
error blockHashAskewLimitary(uint256);
// case: 3448
event Listed(mapping(address => bool) owners);
// case: 3417
error Failed(function() internal callback);
// case: 3061
pragma abicoder v1;
event Named(string[] parts);
// case: 5172
function lock() {}
contract Vault { lock state; }
// case: 1130
library Math {}
contract Vault { Math math; }
// case: 5462
contract Vault { uint256 size; bool[size] flags; }
// case: 1406
contract Vault { bool[0] flags; }
// case: 3208
contract Vault { bool[5 / 2] flags; }
// case: 3658
contract Vault { bool[2 - 5] flags; }
// case: 1847
contract Vault { bool[2**300] flags; }
// case: 1809
contract Vault { mapping(address owner => address owner) heirs; }
// case: 7804
struct Key { bool flag; }
contract Vault { mapping(Key => bool) seen; }
// case: 6162
contract Vault { function(uint256 amount) external hook; }
// case: 7304
contract Vault { function() external returns (bool done) hook; }
// case: 6012
function run(function() private hook) {}
// case: 7415
contract Vault { function() internal payable hook; }
// case: 2582
contract Vault { function(function() internal) external hook; }
// case: 1534
function sum(uint256[2**40] memory terms) {}
// case: 8657
type Fee is Fee;
// case: 8129
type Name is string;
type Blob is bytes;
// case: 5172
contract Vault { function self() public returns (this) {} }
// case: 6651
contract Vault { function(bytes storage) private hook; }
// case: 2311
contract Vault { address view owner; address pure owner; }
// case: 2519
struct Fee { bool paid; }
contract Vault { function() returns (bool Fee) hook; }
// ----
// [5306] SyntaxError: A struct has at least one field.
//  --> main:2:1:
//   |
// 2 | struct Position {}
//   | ^^^^^^^^^^^^^^^^^^
// [2046] TypeError: The struct holds itself. Put a dynamic array or a mapping between.
//  --> main:2:1:
//   |
// 2 | struct Node { Node next; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [5651] DeclarationError: Structs may nest at most 255 deep.
//    --> main:258:1:
//     |
// 258 | struct Level255 { Level256 inner; }
//     | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1611] DeclarationError: An enum has at most 256 members. Nest one enum in another for more.
//  --> main:2:1:
//   |
// 2 | enum Code {
//   | ^ (from here, over several lines)
// [8129] TypeError: A value type wraps a built-in value type, such as `uint256` or `address`.
//  --> main:2:1:
//   |
// 2 | type Name is string;
//   | ^^^^^^^^^^^^^^^^^^^^
// [8657] TypeError: A value type wraps a built-in value type, such as `uint256` or `address`.
//  --> main:3:15:
//   |
// 3 | type Stage is Phase;
//   |               ^^^^^
// [8598] TypeError: This event has room for 4 indexed parameters.
//  --> main:2:1:
//   |
// 2 | event Moved(bool indexed, bool indexed, bool indexed, bool indexed, bool indexed) anonymous;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7249] TypeError: This event has room for 3 indexed parameters.
//  --> main:2:1:
//   |
// 2 | event Moved(bool indexed, bool indexed, bool indexed, bool indexed);
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1855] SyntaxError: `Error` and `Panic` are built in. Choose another name.
//  --> main:2:1:
//   |
// 2 | error Panic(uint256 code);
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2855] SyntaxError: This error's selector is reserved. Choose another name.
//  --> main:2:1:
//   |
// 2 | error blockHashAskewLimitary(uint256);
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3448] TypeError: A mapping has no encoding.
//  --> main:2:14:
//   |
// 2 | event Listed(mapping(address => bool) owners);
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3417] TypeError: An internal function means nothing outside its contract.
//  --> main:2:14:
//   |
// 2 | error Failed(function() internal callback);
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3061] TypeError: This type needs ABI coder v2.
//  --> main:3:13:
//   |
// 3 | event Named(string[] parts);
//   |             ^^^^^^^^^^^^^^
// [5172] TypeError: This name is not a type.
//  --> main:3:18:
//   |
// 3 | contract Vault { lock state; }
//   |                  ^^^^
// [1130] TypeError: A library is not a type.
//  --> main:3:18:
//   |
// 3 | contract Vault { Math math; }
//   |                  ^^^^
// [5462] TypeError: A length is a literal, or arithmetic on literals and on constants that are declared before it.
//  --> main:2:37:
//   |
// 2 | contract Vault { uint256 size; bool[size] flags; }
//   |                                     ^^^^
// [1406] TypeError: An array has at least one element.
//  --> main:2:23:
//   |
// 2 | contract Vault { bool[0] flags; }
//   |                       ^
// [3208] TypeError: The length is not a whole number.
//  --> main:2:23:
//   |
// 2 | contract Vault { bool[5 / 2] flags; }
//   |                       ^^^^^
// [3658] TypeError: The length is negative.
//  --> main:2:23:
//   |
// 2 | contract Vault { bool[2 - 5] flags; }
//   |                       ^^^^^
// [1847] TypeError: The length does not fit in 256 bits.
//  --> main:2:23:
//   |
// 2 | contract Vault { bool[2**300] flags; }
//   |                       ^^^^^^
// [1809] DeclarationError: The mapping uses the name `owner` twice.
//  --> main:2:18:
//   |
// 2 | contract Vault { mapping(address owner => address owner) heirs; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7804] TypeError: A key is of a built-in type, a value type, an enum or a contract.
//  --> main:3:26:
//   |
// 3 | contract Vault { mapping(Key => bool) seen; }
//   |                          ^^^
// [6162] Warning: Parameter names in function types are deprecated.
//  --> main:2:27:
//   |
// 2 | contract Vault { function(uint256 amount) external hook; }
//   |                           ^^^^^^^^^^^^^^
// [7304] SyntaxError: The results of a function type have no names.
//  --> main:2:47:
//   |
// 2 | contract Vault { function() external returns (bool done) hook; }
//   |                                               ^^^^^^^^^
// [6012] TypeError: A function type is `internal` or `external`.
//  --> main:2:14:
//   |
// 2 | function run(function() private hook) {}
//   |              ^^^^^^^^^^^^^^^^^^^^^^^
// [7415] TypeError: Only an external function type can be `payable`.
//  --> main:2:18:
//   |
// 2 | contract Vault { function() internal payable hook; }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2582] TypeError: An internal function means nothing outside its contract.
//  --> main:2:27:
//   |
// 2 | contract Vault { function(function() internal) external hook; }
//   |                           ^^^^^^^^^^^^^^^^^^^^
// [1534] TypeError: It needs 4 GiB of memory or more.
//  --> main:2:14:
//   |
// 2 | function sum(uint256[2**40] memory terms) {}
//   |              ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8657] TypeError: A value type wraps a built-in value type, such as `uint256` or `address`.
//  --> main:2:13:
//   |
// 2 | type Fee is Fee;
//   |             ^^^
// [8129] TypeError: A value type wraps a built-in value type, such as `uint256` or `address`.
//  --> main:2:1:
//   |
// 2 | type Name is string;
//   | ^^^^^^^^^^^^^^^^^^^^
// [5172] TypeError: This name is not a type.
//  --> main:2:50:
//   |
// 2 | contract Vault { function self() public returns (this) {} }
//   |                                                  ^^^^
// [6651] TypeError: Give this variable one of these data locations: `memory`, `calldata`.
//  --> main:2:27:
//   |
// 2 | contract Vault { function(bytes storage) private hook; }
//   |                           ^^^^^^^^^^^^^
// [2311] TypeError: An address is either plain or `payable`: `pure` and `view` are for functions.
//  --> main:2:18:
//   |
// 2 | contract Vault { address view owner; address pure owner; }
//   |                  ^^^^^^^^^^^^
// [2519] Warning: This `Fee` hides another declaration. Rename one of them.
//  --> main:3:38:
//   |
// 3 | contract Vault { function() returns (bool Fee) hook; }
//   |                                      ^^^^^^^^
// Note: The other is here.
//  --> main:2:1:
//   |
// 2 | struct Fee { bool paid; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^
