// Operators and assignments.
// case: 9767
function run() { delete 1; }
// case: 4907
function run(uint256 total) { -total; }
// case: 1211
contract Vault { uint256 constant NONE = 0; uint256 share = 100 / NONE; }
// case: 4195
function run(uint256 total) { addmod(total, 1, 0); }
// case: 5653
type Price is uint256;
function add(Price, Price) pure returns (Price) {}
using {add as +} for Price global;
function run(Price price) { price + 1; }
// case: 2271
function run(uint256 total, int256 change) { total + change; }
// case: 3075
function run(function() first, function() second) { first == second; }
// case: 9170
contract Vault { function run(Vault other) public { other == this; } }
// case: 3149
function run(uint8 small, uint256 large) { small ** large; }
// case: 4289
function run(uint256 low, uint256 high) { (low, high) += (1, 2); }
// case: 7366
function run(bool flag) { flag += true; }
// case: 5547
function idle() {}
function run() { (()) = idle(); }
// case: 9214
contract Vault {
    mapping(address => bool) owners;
    function run() public { owners = owners; }
}
// case: 7238
contract Vault {
    bytes left;
    bytes right;
    function swap() public { (left, right) = (right, left); }
}
// case: 7239
contract Vault {
    bytes data;
    function grow() public { (data.push(), data.push()) = (0x01, 0x02); }
}
// case: 9717
function run(bool flag) { flag ? 2**300 : 1; }
// case: 3703
function run(bool flag) { flag ? 1 : 2**300; }
// case: 1080
function run(bool flag) { flag ? 1 : "one"; }
// case: 2212
function run(bool flag, uint256 low, uint256 high) { (flag ? low : high) = 1; }
// case: 1581
contract Vault { uint256 immutable fee = 1; function run() public { fee = 2; } }
// case: 6520
uint256 constant FEE = 1;
function run() { FEE = 2; }
// case: 4360
function run(bytes4 selector) { selector[0] = 0x01; }
// case: 6182
function run(bool[] calldata flags) { flags[0] = true; }
// case: 4156
struct Order { bool open; }
function run(Order calldata order) { order.open = true; }
// case: 7567
function run(bool[] storage flags) { flags.length = 0; }
// case: 4247
function run(uint256 total) { total + 1 = 2; }
// case: 3025
function run(uint256 low, uint256 high) { [low, high] = [high, low]; }
// case: 4247
function run(uint8 fee) { uint8(fee) = 1; }
// case: 4247
library Fees { uint8 constant LOW = 1; }
function run() { Fees.LOW++; }
// ----
// [9767] TypeError: `delete` does not apply to `literal 1`.
//  --> main:2:18:
//   |
// 2 | function run() { delete 1; }
//   |                  ^^^^^^^^
// [4907] TypeError: `-` does not apply to `uint256`. Convert the value to a signed type first.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { -total; }
//   |                               ^^^^^^
// [1211] TypeError: This divides by zero.
//  --> main:2:61:
//   |
// 2 | contract Vault { uint256 constant NONE = 0; uint256 share = 100 / NONE; }
//   |                                                             ^^^^^^^^^^
// [4195] TypeError: This divides by zero.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { addmod(total, 1, 0); }
//   |                               ^^^^^^^^^^^^^^^^^^^
// [5653] TypeError: Expected `Price`, found `literal 1`.
//  --> main:5:29:
//   |
// 5 | function run(Price price) { price + 1; }
//   |                             ^^^^^^^^^
// [2271] TypeError: `+` does not apply to `uint256` and `int256`.
//  --> main:2:46:
//   |
// 2 | function run(uint256 total, int256 change) { total + change; }
//   |                                              ^^^^^^^^^^^^^^
// [3075] Warning: Equal functions may be merged, so comparing internal function pointers is unreliable.
//  --> main:2:53:
//   |
// 2 | function run(function() first, function() second) { first == second; }
//   |                                                     ^^^^^^^^^^^^^^^
// [9170] Warning: Comparing contracts is deprecated. Compare their addresses.
//  --> main:2:53:
//   |
// 2 | contract Vault { function run(Vault other) public { other == this; } }
//   |                                                     ^^^^^^^^^^^^^
// [3149] Warning: The result has the left operand's type, `uint8`, and may overflow it.
//  --> main:2:44:
//   |
// 2 | function run(uint8 small, uint256 large) { small ** large; }
//   |                                            ^^^^^^^^^^^^^^
// [4289] TypeError: A tuple is assigned with a plain `=`.
//  --> main:2:43:
//   |
// 2 | function run(uint256 low, uint256 high) { (low, high) += (1, 2); }
//   |                                           ^^^^^^^^^^^^^^^^^^^^^
// [7366] TypeError: `+=` does not apply to `bool` and `bool`.
//  --> main:2:27:
//   |
// 2 | function run(bool flag) { flag += true; }
//   |                           ^^^^^^^^^^^^
// [5547] TypeError: An empty tuple cannot be assigned.
//  --> main:3:19:
//   |
// 3 | function run() { (()) = idle(); }
//   |                   ^^
// [9214] TypeError: A type with a mapping cannot be copied.
//  --> main:4:29:
//   |
// 4 |     function run() public { owners = owners; }
//   |                             ^^^^^^
// [7238] Warning: Storage is copied piece by piece here, so one copy may overwrite the source of another.
//  --> main:5:30:
//   |
// 5 |     function swap() public { (left, right) = (right, left); }
//   |                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7239] Warning: Growing `bytes` in storage may move its content, and spoil the other places assigned here.
//  --> main:4:30:
//   |
// 4 |     function grow() public { (data.push(), data.push()) = (0x01, 0x02); }
//   |                              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9717] TypeError: This is not a value that can be chosen at run time.
//  --> main:2:34:
//   |
// 2 | function run(bool flag) { flag ? 2**300 : 1; }
//   |                                  ^^^^^^
// [3703] TypeError: This is not a value that can be chosen at run time.
//  --> main:2:38:
//   |
// 2 | function run(bool flag) { flag ? 1 : 2**300; }
//   |                                      ^^^^^^
// [1080] TypeError: The two sides have no common type: `uint8` and `string memory`.
//  --> main:2:27:
//   |
// 2 | function run(bool flag) { flag ? 1 : "one"; }
//   |                           ^^^^^^^^^^^^^^^^
// [2212] TypeError: A conditional cannot be assigned. Use `if`.
//  --> main:2:55:
//   |
// 2 | function run(bool flag, uint256 low, uint256 high) { (flag ? low : high) = 1; }
//   |                                                       ^^^^^^^^^^^^^^^^^
// [1581] TypeError: An immutable is assigned only where it is declared, or directly in a constructor.
//  --> main:2:69:
//   |
// 2 | contract Vault { uint256 immutable fee = 1; function run() public { fee = 2; } }
//   |                                                                     ^^^
// [6520] TypeError: A constant cannot change.
//  --> main:3:18:
//   |
// 3 | function run() { FEE = 2; }
//   |                  ^^^
// [4360] TypeError: Single bytes of a `bytesN` cannot be assigned.
//  --> main:2:33:
//   |
// 2 | function run(bytes4 selector) { selector[0] = 0x01; }
//   |                                 ^^^^^^^^^^^
// [6182] TypeError: Calldata is read-only.
//  --> main:2:39:
//   |
// 2 | function run(bool[] calldata flags) { flags[0] = true; }
//   |                                       ^^^^^^^^
// [4156] TypeError: Calldata is read-only.
//  --> main:3:38:
//   |
// 3 | function run(Order calldata order) { order.open = true; }
//   |                                      ^^^^^^^^^^
// [7567] TypeError: The length is read-only. Use `push` and `pop` on storage arrays.
//  --> main:2:38:
//   |
// 2 | function run(bool[] storage flags) { flags.length = 0; }
//   |                                      ^^^^^^^^^^^^
// [4247] TypeError: This is not something that can be assigned.
//  --> main:2:31:
//   |
// 2 | function run(uint256 total) { total + 1 = 2; }
//   |                               ^^^^^^^^^
// [3025] TypeError: An array literal cannot be assigned. Use a tuple.
//  --> main:2:43:
//   |
// 2 | function run(uint256 low, uint256 high) { [low, high] = [high, low]; }
//   |                                           ^^^^^^^^^^^
// [4247] TypeError: This is not something that can be assigned.
//  --> main:2:27:
//   |
// 2 | function run(uint8 fee) { uint8(fee) = 1; }
//   |                           ^^^^^^^^^^
// [4247] TypeError: This is not something that can be assigned.
//  --> main:3:18:
//   |
// 3 | function run() { Fees.LOW++; }
//   |                  ^^^^^^^^
