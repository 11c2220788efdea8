// outputs: metadata evm.deployedBytecode.object
// settings: {"viaIR": true, "evmVersion": "paris", "metadata": {"useLiteralContent": true, "bytecodeHash": "bzzr1"}, "debug": {"revertStrings": "strip"}}
contract C {}
// ----
// C metadata:
// {
//   "compiler": {"name":"ferrosol","version":"0.8.39+commit.ferrosol.0.3.0"},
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
// 60006000fdfea265627a7a7231582082476310b6f6cb3cc6b3c9ccded0c295856b64dd0eb07d010f257bac46ce3b0268666572726f736f6c430002000036
