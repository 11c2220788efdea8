// outputs: metadata evm.deployedBytecode.object
// settings: {"optimizer": {"enabled": true, "runs": 7}, "remappings": ["lib/=vendor/"], "libraries": {"vendor/math": {"Math": "0x00000000000000000000000000000000000000aa"}}}
// SPDX-License-Identifier: MIT
import "lib/math";
/// @notice Does nothing.
contract C {}
// file: vendor/math
// SPDX-License-Identifier: Apache-2.0
uint256 constant ONE = 1;
// file: unrelated
uint256 constant TWO = 2;
// ----
// C metadata:
// {
//   "compiler": {"ferrosol":"0.3.0","name":"ferrosol","version":"0.8.39+commit.51ff4850"},
//   "language": "Solidity",
//   "output": {"abi":[],"devdoc":{"kind":"dev","methods":{},"version":1},"userdoc":{"kind":"user","methods":{},"notice":"Does nothing.","version":1}},
//   "settings": {
//     "compilationTarget": {"main":"C"},
//     "evmVersion": "osaka",
//     "libraries": {"vendor/math:Math":"0x00000000000000000000000000000000000000aa"},
//     "metadata": {"bytecodeHash":"ipfs"},
//     "optimizer": {"enabled":true,"runs":7},
//     "remappings": [":lib/=vendor/"]
//   },
//   "sources": {
//     "main": {
//       "keccak256": "0x2066f9223a6a446fbeadda463191385aa36c35e5d5d8214f0fe17c2a142b830a",
//       "license": "MIT",
//       "urls": ["bzz-raw://6f62f1ad5b8bf24f83646005c486feacc0e73bc9be08f48c58f4c5ec257f019c","dweb:/ipfs/QmbV6VFKMABwVREq5NrKNUnMb2ztugjvjEFxrzpmt1siiX"]
//     },
//     "vendor/math": {
//       "keccak256": "0xe67bceb7b6ec971d2a820016f38e85a066ffb563891fec4de905503194dbc88f",
//       "license": "Apache-2.0",
//       "urls": ["bzz-raw://90dfaadee2b95c452a7e4a73b2deda0e40c9765c2a1631c33ceb0206d1f66ef7","dweb:/ipfs/Qmd3zXtpECGLUxmzy6JJgLmCe1RJr7DNpAGXtExhCBuca8"]
//     }
//   },
//   "version": 1
// }
// C evm.deployedBytecode.object:
// 5f5ffdfea3646970667358221220a4f641179ff4bc960fb678ab9a314ff355abc9ee8537e7f53e8482a52857aaa164736f6c634300082768666572726f736f6c430003000040
