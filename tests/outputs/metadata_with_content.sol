// outputs: metadata evm.deployedBytecode.object
// settings: {"viaIR": true, "evmVersion": "paris", "metadata": {"useLiteralContent": true, "bytecodeHash": "bzzr1"}, "debug": {"revertStrings": "strip"}}
contract C {}
// ----
// C metadata:
// {
//   "compiler": {"ferrosol":"0.3.0","name":"ferrosol","version":"0.8.39+commit.51ff4850"},
//   "language": "Solidity",
//   "output": {"abi":[],"devdoc":{"kind":"dev","methods":{},"version":1},"userdoc":{"kind":"user","methods":{},"version":1}},
//   "settings": {
//     "compilationTarget": {"main":"C"},
//     "debug": {"revertStrings":"strip"},
//     "evmVersion": "paris",
//     "libraries": {},
//     "metadata": {"bytecodeHash":"bzzr1","useLiteralContent":true},
//     "optimizer": {"enabled":false,"runs":200},
//     "remappings": [],
//     "viaIR": true
//   },
//   "sources": {
//     "main": {
//       "content": "// outputs: metadata evm.deployedBytecode.object\n// settings: {\"viaIR\": true, \"evmVersion\": \"paris\", \"metadata\": {\"useLiteralContent\": true, \"bytecodeHash\": \"bzzr1\"}, \"debug\": {\"revertStrings\": \"strip\"}}\ncontract C {}\n",
//       "keccak256": "0x93e262f551a81ddd453554345f9b53ff62aa40e40f5dc6faa9cc9087f44090a4"
//     }
//   },
//   "version": 1
// }
// C evm.deployedBytecode.object:
// 60006000fdfea365627a7a723158202357aef9081db61cc88c3ddc4acb20390d83e8e14d84a49c2b67027e1b8ca49d64736f6c634300082768666572726f736f6c43000300003f
