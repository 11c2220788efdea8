// Inline assembly's flags, and its references to Solidity.
// case: 4430
function run() { assembly ("fast") {} }
// case: 7026
function run() { assembly ("memory-safe", "memory-safe") {} }
// case: 7828
function run() {
    /// @param
    assembly {}
}
// case: 6269
function run() {
    /// @dev Does nothing.
    assembly {}
}
// case: 8787
function run() {
    /// @solidity fast
    assembly {}
}
// case: 4377
function run() {
    /// @solidity memory-safe-assembly memory-safe-assembly
    assembly {}
}
// case: 8544
function run() {
    /// @solidity memory-safe-assembly
    assembly ("memory-safe") {}
}
// case: 2424
function run() {
    /// @solidity memory-safe-assembly
    assembly {}
}
// case: 9068
function run(bytes storage data) { assembly { pop(data) } }
// case: 1397
function run(bytes calldata data) { assembly { pop(data) } }
// case: 9857
function run(function() external hook) { assembly { pop(hook) } }
// case: 9739
function run(bytes storage data) { assembly { data.offset := 1 } }
// case: 4656
function run(bytes storage data) { assembly { pop(data.length) } }
// case: 1536
function run(bytes calldata data) { assembly { pop(data.slot) } }
// case: 8533
function run(function() hook) { assembly { pop(hook.selector) } }
// case: 9272
function run(function() external hook) { assembly { pop(hook.slot) } }
// case: 3622
function run(uint256 total) { assembly { pop(total.slot) } }
// case: 3773
contract Vault { uint256 immutable fee = 1; function run() public { assembly { pop(fee) } } }
// case: 1408
contract Vault { uint256 total; function run() public { assembly { pop(total) } } }
// case: 4713
contract Vault { uint256 total; function run() public { assembly { total.slot := 1 } } }
// case: 3558
uint256 constant FEE = FEE;
function run() { assembly { pop(FEE) } }
// case: 3224
uint256 constant FEE;
function run() { assembly { pop(FEE) } }
// case: 6252
uint256 constant FEE = 1;
function run() { assembly { FEE := 2 } }
// case: 6617
uint256 constant FEE = 1;
function run() { assembly { pop(FEE.slot) } }
// case: 2249
function run() { assembly { pop(FEE) } }
uint256 constant FEE = 1 + 2;
// case: 7615
string constant NAME = "vault";
function run() { assembly { pop(NAME) } }
// case: 6553
// settings: {"optimizer": {"enabled": true}}
function run() { assembly { pop(msize()) } }
// case: 9467
contract Vault { uint256 total; function run() public { assembly { pop(total_slot) } } }
// case: 4718
function pay(bool) {}
function pay(address) {}
function run() { assembly { pop(pay) } }
// case: 6578
function run(uint256 total) { assembly { function peek() { pop(total) } } }
// case: 7944
function run() { assembly { pop(run.slot) } }
// case: 1990
library Math {}
function run() { assembly { Math := 1 } }
// case: 2025
function run() { assembly { pop(run) } }
// case: 4977
contract Vault {}
function run() { assembly { pop(Vault) } }
// case: 3927
function run() { assembly { let order.size := 1 } }
// case: 4113
function run() { assembly { let this := 1 } }
// case: 3859
function run(uint256 total) { assembly { let total := 1 } }
// case: 8198
contract Vault { modifier locked { _; } function run() public { assembly { pop(locked) } } }
// case: 7615
string constant NAME = "vault";
function run() { assembly { pop(NAME.length) } }
// case: 7615
contract Vault { uint8 fee = FEE; uint8 constant FEE = fee; function run() public { assembly { pop(FEE) } } }
// ----
// [4430] Warning: There is no flag `fast`.
//  --> main:2:18:
//   |
// 2 | function run() { assembly ("fast") {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^
// [7026] SyntaxError: `memory-safe` is given twice.
//  --> main:2:18:
//   |
// 2 | function run() { assembly ("memory-safe", "memory-safe") {} }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [7828] Warning: This is not valid NatSpec. Use an ordinary comment.
//  --> main:4:5:
//   |
// 4 |     assembly {}
//   |     ^^^^^^^^^^^
// [6269] Warning: Assembly takes only the tag `@solidity`.
//  --> main:4:5:
//   |
// 4 |     assembly {}
//   |     ^^^^^^^^^^^
// [8787] Warning: The only value of `@solidity` is `memory-safe-assembly`.
//  --> main:4:5:
//   |
// 4 |     assembly {}
//   |     ^^^^^^^^^^^
// [4377] Warning: This value is given twice.
//  --> main:4:5:
//   |
// 4 |     assembly {}
//   |     ^^^^^^^^^^^
// [8544] Warning: The block is marked `memory-safe` already. Remove the comment.
//  --> main:4:5:
//   |
// 4 |     assembly ("memory-safe") {}
//   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2424] Warning: This comment is deprecated. Write `assembly ("memory-safe")`.
//  --> main:4:5:
//   |
// 4 |     assembly {}
//   |     ^^^^^^^^^^^
// [9068] TypeError: Use the `.slot` or the `.offset` of a storage pointer.
//  --> main:2:51:
//   |
// 2 | function run(bytes storage data) { assembly { pop(data) } }
//   |                                                   ^^^^
// [1397] TypeError: Use the `.offset` or the `.length` of an array in calldata.
//  --> main:2:52:
//   |
// 2 | function run(bytes calldata data) { assembly { pop(data) } }
//   |                                                    ^^^^
// [9857] TypeError: Use the `.address` or the `.selector` of an external function.
//  --> main:2:57:
//   |
// 2 | function run(function() external hook) { assembly { pop(hook) } }
//   |                                                         ^^^^
// [9739] TypeError: Only the `.slot` of a storage pointer can be assigned.
//  --> main:2:47:
//   |
// 2 | function run(bytes storage data) { assembly { data.offset := 1 } }
//   |                                               ^^^^^^^^^^^
// [4656] TypeError: A storage pointer has a `.slot` and an `.offset`.
//  --> main:2:51:
//   |
// 2 | function run(bytes storage data) { assembly { pop(data.length) } }
//   |                                                   ^^^^^^^^^^^
// [1536] TypeError: An array in calldata has an `.offset` and a `.length`.
//  --> main:2:52:
//   |
// 2 | function run(bytes calldata data) { assembly { pop(data.slot) } }
//   |                                                    ^^^^^^^^^
// [8533] TypeError: Only an external function has an address and a selector.
//  --> main:2:48:
//   |
// 2 | function run(function() hook) { assembly { pop(hook.selector) } }
//   |                                                ^^^^^^^^^^^^^
// [9272] TypeError: A function has an `.address` and a `.selector`.
//  --> main:2:57:
//   |
// 2 | function run(function() external hook) { assembly { pop(hook.slot) } }
//   |                                                         ^^^^^^^^^
// [3622] TypeError: This variable takes no suffix.
//  --> main:2:46:
//   |
// 2 | function run(uint256 total) { assembly { pop(total.slot) } }
//   |                                              ^^^^^^^^^^
// [3773] TypeError: Assembly cannot name an immutable. Copy it to a local variable.
//  --> main:2:84:
//   |
// 2 | contract Vault { uint256 immutable fee = 1; function run() public { assembly { pop(fee) } } }
//   |                                                                                    ^^^
// [1408] TypeError: Use the `.slot` or the `.offset` of a state variable.
//  --> main:2:72:
//   |
// 2 | contract Vault { uint256 total; function run() public { assembly { pop(total) } } }
//   |                                                                        ^^^^^
// [4713] TypeError: Write to a state variable with `sstore`.
//  --> main:2:68:
//   |
// 2 | contract Vault { uint256 total; function run() public { assembly { total.slot := 1 } } }
//   |                                                                    ^^^^^^^^^^
// [3558] TypeError: This constant is defined through itself, or through 255 others.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(FEE) } }
//   |                                 ^^^
// [3224] TypeError: This constant has no value.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(FEE) } }
//   |                                 ^^^
// [6252] TypeError: A constant cannot change.
//  --> main:3:29:
//   |
// 3 | function run() { assembly { FEE := 2 } }
//   |                             ^^^
// [6617] TypeError: A constant has no place in storage.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(FEE.slot) } }
//   |                                 ^^^^^^^^
// [2249] TypeError: Define a computed constant before the assembly that names it.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { pop(FEE) } }
//   |                                 ^^^
// [7615] TypeError: Assembly can name only constants whose value is a literal or another such constant.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(NAME) } }
//   |                                 ^^^^
// [6553] SyntaxError: The optimizer changes what `msize` gives. Turn it off, or do without `msize`.
//  --> main:3:18:
//   |
// 3 | function run() { assembly { pop(msize()) } }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^
// [9467] DeclarationError: Write `.slot` or `.offset`, with a dot.
//  --> main:2:72:
//   |
// 2 | contract Vault { uint256 total; function run() public { assembly { pop(total_slot) } } }
//   |                                                                        ^^^^^^^^^^
// [4718] DeclarationError: This name is overloaded.
//  --> main:4:33:
//   |
// 4 | function run() { assembly { pop(pay) } }
//   |                                 ^^^
// [6578] DeclarationError: An assembly function cannot see Solidity's local variables.
//  --> main:2:64:
//   |
// 2 | function run(uint256 total) { assembly { function peek() { pop(total) } } }
//   |                                                                ^^^^^
// [7944] TypeError: Only variables take a suffix.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { pop(run.slot) } }
//   |                                 ^^^^^^^^
// [1990] TypeError: Assembly assigns only to local variables.
//  --> main:3:29:
//   |
// 3 | function run() { assembly { Math := 1 } }
//   |                             ^^^^
// [2025] DeclarationError: Assembly cannot name a Solidity function.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { pop(run) } }
//   |                                 ^^^
// [4977] TypeError: Of contracts, assembly can name only libraries.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(Vault) } }
//   |                                 ^^^^^
// [3927] DeclarationError: A name in inline assembly has no dot.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { let order.size := 1 } }
//   |                                 ^^^^^^^^^^
// [4113] DeclarationError: The name `this` has a meaning of its own.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { let this := 1 } }
//   |                                 ^^^^
// [3859] DeclarationError: `total` is already declared outside the assembly block.
//  --> main:2:46:
//   |
// 2 | function run(uint256 total) { assembly { let total := 1 } }
//   |                                              ^^^^^
// Note: It is declared here.
//  --> main:2:14:
//   |
// 2 | function run(uint256 total) { assembly { let total := 1 } }
//   |              ^^^^^^^^^^^^^
// [8198] DeclarationError: No variable `locked` is visible here.
//  --> main:2:80:
//   |
// 2 | contract Vault { modifier locked { _; } function run() public { assembly { pop(locked) } } }
//   |                                                                                ^^^^^^
// [7615] TypeError: Assembly can name only constants whose value is a literal or another such constant.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(NAME.length) } }
//   |                                 ^^^^^^^^^^^
// [7615] TypeError: Assembly can name only constants whose value is a literal or another such constant.
//  --> main:2:100:
//   |
// 2 | contract Vault { uint8 fee = FEE; uint8 constant FEE = fee; function run() public { assembly { pop(FEE) } } }
//   |                                                                                                    ^^^
