// Where state variables lie.
// case: 7587
abstract contract Vault layout at 8 {}
// case: 8894
contract Base layout at 8 {}
contract Vault is Base {}
// case: 7676
contract Vault { uint256[2**255] low; uint256[2**255] high; }
// case: 1139
function start() returns (uint256) {}
contract Vault layout at start() {}
// case: 1505
contract Vault layout at uint256(keccak256("vault")) {}
// case: 1763
contract Vault layout at 2.5 {}
// case: 6753
contract Vault layout at -8 {}
// case: 5015
contract Vault layout at 2**256 - 2 { uint256[4] totals; }
// case: 3495
contract Vault layout at 2**256 - 100 { uint256 total; }
// case: 7325
contract Vault { uint256[2**100] totals; }
// case: 5015
contract Over layout at 2**256 - 1 { uint256[2] fees; }
contract Near layout at 2**256 - 9 { uint256[2] fees; }
// ----
// [7587] TypeError: Only the contract that is deployed can choose where storage starts.
//  --> main:2:25:
//   |
// 2 | abstract contract Vault layout at 8 {}
//   |                         ^^^^^^^^^^^
// [8894] TypeError: A contract with `layout at` cannot be inherited.
//  --> main:3:19:
//   |
// 3 | contract Vault is Base {}
//   |                   ^^^^
// [7676] TypeError: The state variables need more slots than storage has.
//  --> main:2:1:
//   |
// 2 | contract Vault { uint256[2**255] low; uint256[2**255] high; }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1139] TypeError: The base slot must be known at compile time.
//  --> main:3:26:
//   |
// 3 | contract Vault layout at start() {}
//   |                          ^^^^^^^
// [1505] TypeError: The base slot is a literal, or arithmetic on literals and constants.
//  --> main:2:26:
//   |
// 2 | contract Vault layout at uint256(keccak256("vault")) {}
//   |                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [1763] TypeError: The base slot is not a whole number.
//  --> main:2:26:
//   |
// 2 | contract Vault layout at 2.5 {}
//   |                          ^^^
// [6753] TypeError: The base slot is outside the range of `uint256`.
//  --> main:2:26:
//   |
// 2 | contract Vault layout at -8 {}
//   |                          ^^
// [5015] TypeError: From this slot the variables run past the end of storage.
//  --> main:2:26:
//   |
// 2 | contract Vault layout at 2**256 - 2 { uint256[4] totals; }
//   |                          ^^^^^^^^^^
// [3495] Warning: The variables end so near the end of storage that little room is left to add more.
//  --> main:2:16:
//   |
// 2 | contract Vault layout at 2**256 - 100 { uint256 total; }
//   |                ^^^^^^^^^^^^^^^^^^^^^^
// [7325] Warning: `uint256[1267650600228229401496703205376] storage` covers so much of storage that it may overlap other data.
//  --> main:2:18:
//   |
// 2 | contract Vault { uint256[2**100] totals; }
//   |                  ^^^^^^^^^^^^^^^
// [5015] TypeError: From this slot the variables run past the end of storage.
//  --> main:2:25:
//   |
// 2 | contract Over layout at 2**256 - 1 { uint256[2] fees; }
//   |                         ^^^^^^^^^^
