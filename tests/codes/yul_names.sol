// Names, values and built-in functions in Yul.
// case: 3069
function run() { assembly { pop("more text than fits into one word") } }
// case: 6708
function run() { assembly { pop(0x1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff0) } }
// case: 3950
function run() { assembly { function idle() {} pop(idle()) } }
// case: 7000
function run() { assembly { sstore(1) } }
// case: 2450
function run() { assembly { pop(pc()) } }
// case: 1699
function run() { assembly { selfdestruct(0) } }
// case: 2394
function run() { assembly { tstore(0, 1) } }
// case: 4202
function run() { assembly { let size := 1 size() } }
// case: 4619
function run() { assembly { absent() } }
// case: 5017
function run() { assembly { let jumpdest := 1 } }
// case: 5470
// settings: {"evmVersion": "prague"}
function run() { assembly { let clz := 1 } }
// case: 6052
function run() { assembly { function idle() {} function idle() {} } }
// case: 1395
function run() { assembly { let size := 1 let size := 2 } }
// case: 2657
function run() { assembly { function idle() {} idle := 1 } }
// case: 6041
function run() { assembly { function idle() {} pop(idle) } }
// case: 4634
function run() { assembly { size := 1 } }
// case: 8198
function run() { assembly { pop(size) } }
// case: 3812
function run() { assembly { let low, high := 1 } }
// case: 9005
function run() { assembly { function pair() -> low, high {} let size size, size := pair() } }
// case: 8678
function run() { assembly { let low, high low, high := 1 } }
// case: 3083
function run() { assembly { caller() } }
// case: 9592
function run() { assembly { switch 1 default {} } }
// case: 6792
function run() { assembly { switch 1 case 1 {} case 0x01 {} } }
// case: 4990
function run() { assembly { sstore(0, size) let size := 1 } }
// case: 1133
function run() { assembly { { size := 2 } let size := 1 } }
// case: 4202
function run() { assembly { let size := size() } }
// case: 4619
function run() { assembly { let size := 1 function grow() { size() } } }
// case: 1395
function run() { assembly { let size let size tstore(absent, 1) } }
// ----
// [3069] TypeError: A word holds at most 32 bytes.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { pop("more text than fits into one word") } }
//   |                                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6708] TypeError: This number does not fit in 256 bits.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { pop(0x1fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff0) } }
//   |                                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [3950] TypeError: This gives 0 values where one is needed.
//  --> main:2:52:
//   |
// 2 | function run() { assembly { function idle() {} pop(idle()) } }
//   |                                                    ^^^^^^
// [7000] TypeError: `sstore` takes 2 arguments, and is given 1.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { sstore(1) } }
//   |                             ^^^^^^
// [2450] SyntaxError: `pc` has no meaning in Yul.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { pop(pc()) } }
//   |                                 ^^
// [1699] Warning: `selfdestruct` is deprecated, and since Cancun rarely deletes anything.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { selfdestruct(0) } }
//   |                             ^^^^^^^^^^^^
// [2394] Warning: Transient storage lasts for the whole transaction. Clear it before the call ends.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { tstore(0, 1) } }
//   |                             ^^^^^^
// [4202] TypeError: This is a variable, and not a function.
//  --> main:2:43:
//   |
// 2 | function run() { assembly { let size := 1 size() } }
//   |                                           ^^^^
// [4619] DeclarationError: There is no function `absent`.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { absent() } }
//   |                             ^^^^^^
// [5017] DeclarationError: The name `jumpdest` is reserved.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { let jumpdest := 1 } }
//   |                                 ^^^^^^^^
// [5470] Warning: The name `clz` will be reserved. Choose another.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { let clz := 1 } }
//   |                                 ^^^
// [6052] DeclarationError: `idle` is already declared.
//  --> main:2:48:
//   |
// 2 | function run() { assembly { function idle() {} function idle() {} } }
//   |                                                ^^^^^^^^^^^^^^^^^^
// [1395] DeclarationError: `size` is already declared.
//  --> main:2:43:
//   |
// 2 | function run() { assembly { let size := 1 let size := 2 } }
//   |                                           ^^^^^^^^^^^^^
// [2657] TypeError: This is a function, and not a variable.
//  --> main:2:48:
//   |
// 2 | function run() { assembly { function idle() {} idle := 1 } }
//   |                                                ^^^^
// [6041] TypeError: This is a function, and not a variable.
//  --> main:2:52:
//   |
// 2 | function run() { assembly { function idle() {} pop(idle) } }
//   |                                                    ^^^^
// [4634] DeclarationError: No variable `size` is visible here.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { size := 1 } }
//   |                             ^^^^
// [8198] DeclarationError: No variable `size` is visible here.
//  --> main:2:33:
//   |
// 2 | function run() { assembly { pop(size) } }
//   |                                 ^^^^
// [3812] DeclarationError: This gives 1 values where 2 are needed.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { let low, high := 1 } }
//   |                             ^^^^^^^^^^^^^^^^^^
// [9005] DeclarationError: `size` is assigned twice.
//  --> main:2:70:
//   |
// 2 | function run() { assembly { function pair() -> low, high {} let size size, size := pair() } }
//   |                                                                      ^^^^^^^^^^^^^^^^^^^^
// [8678] DeclarationError: This gives 1 values where 2 are needed.
//  --> main:2:43:
//   |
// 2 | function run() { assembly { let low, high low, high := 1 } }
//   |                                           ^^^^^^^^^^^^^^
// [3083] TypeError: The result is not used. Assign it, or drop it with `pop`.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { caller() } }
//   |                             ^^^^^^^^
// [9592] Warning: This switch has only a default. Use a plain block.
//  --> main:2:29:
//   |
// 2 | function run() { assembly { switch 1 default {} } }
//   |                             ^^^^^^^^^^^^^^^^^^^
// [6792] DeclarationError: An earlier case has this value.
//  --> main:2:48:
//   |
// 2 | function run() { assembly { switch 1 case 1 {} case 0x01 {} } }
//   |                                                ^^^^^^^^^^^^
// [4990] DeclarationError: `size` can be used only after its `let`.
//  --> main:2:39:
//   |
// 2 | function run() { assembly { sstore(0, size) let size := 1 } }
//   |                                       ^^^^
// [1133] DeclarationError: `size` can be used only after its `let`.
//  --> main:2:31:
//   |
// 2 | function run() { assembly { { size := 2 } let size := 1 } }
//   |                               ^^^^
// [4202] TypeError: This is a variable, and not a function.
//  --> main:2:41:
//   |
// 2 | function run() { assembly { let size := size() } }
//   |                                         ^^^^
// [4619] DeclarationError: There is no function `size`. Did you mean `msize`?
//  --> main:2:61:
//   |
// 2 | function run() { assembly { let size := 1 function grow() { size() } } }
//   |                                                             ^^^^
// [1395] DeclarationError: `size` is already declared.
//  --> main:2:38:
//   |
// 2 | function run() { assembly { let size let size tstore(absent, 1) } }
//   |                                      ^^^^^^^^
