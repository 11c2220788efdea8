// What is found during code generation, and the limits on messages.
// case: 1834
// unlike solc: it points at the whole contract.
contract Vault { function run(fixed rate) public pure { rate * rate; } }
// case: 2066
// settings: {"viaIR": true}
pragma abicoder v1;
contract Vault {}
// case: 5574
contract Vault { string public constant TEXT =
// repeat 700: "This is line # of a very long constant text."
; }
// case: 5776
// settings: {"evmVersion": "amsterdam", "experimental": true}
contract Vault { string public constant TEXT =
// repeat 1800: "This is line # of a very long constant text."
; }
// case: 3860
contract Vault { string text =
// repeat 1400: "This is line # of a very long constant text."
; }
// case: 4013
function run() {
// repeat 260: bool flag# = 1;
}
// case: 4591
function run() pure {
// repeat 260: bool flag#;
}
// ----
// [1834] UnimplementedFeatureError: Fixed-point numbers cannot be computed with. Use scaled integers.
//  --> main:3:57:
//   |
// 3 | contract Vault { function run(fixed rate) public pure { rate * rate; } }
//   |                                                         ^^^^^^^^^^^
// [2066] Warning: With `viaIR` this contract gets ABI coder v2, whatever its file asks for.
//  --> main:4:1:
//   |
// 4 | contract Vault {}
//   | ^^^^^^^^^^^^^^^^^
// [5574] Warning: The runtime code has 32270 bytes, and Ethereum accepts 24576. Lower the optimizer's `runs`, or move code to libraries.
//  --> main:2:1:
//   |
// 2 | contract Vault { string public constant TEXT =
//   | ^ (from here, over several lines)
// [5776] Warning: The runtime code has 83688 bytes, and Ethereum accepts 65536. Lower the optimizer's `runs`, or move code to libraries.
//  --> main:3:1:
//   |
// 3 | contract Vault { string public constant TEXT =
//   | ^ (from here, over several lines)
// [3860] Warning: The creation code has 65081 bytes, and Ethereum accepts 49152. Lower the optimizer's `runs`, or move code to libraries.
//  --> main:2:1:
//   |
// 2 | contract Vault { string text =
//   | ^ (from here, over several lines)
// [4013] Warning: Only the first 256 errors are shown. Fix them to see the rest.
// [4591] Warning: Only the first 255 warnings are shown. Fix them to see the rest.
