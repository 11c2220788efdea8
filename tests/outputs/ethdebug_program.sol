// outputs: evm.deployedBytecode.ethdebug
// settings: {"experimental": true, "viaIR": true, "debug": {"debugInfo": ["location", "ethdebug"]}, "metadata": {"appendCBOR": false}}
contract C {
    bool open;
    uint8 count;
    string name;
    bool transient locked;
    fallback() external payable {
        bytes calldata data = msg.data;
        uint256 size;
    }
}
// ----
// C evm.deployedBytecode.ethdebug:
// {
//   "context": {
//     "variables": [
//       {
//         "declaration": {"range":{"length":9,"offset":195},"source":{"id":0,"type":"source"}},
//         "identifier": "open",
//         "pointer": {"length":1,"location":"storage","offset":31,"slot":"0x00"},
//         "type": {"id":"t_bool"}
//       },
//       {
//         "declaration": {"range":{"length":11,"offset":210},"source":{"id":0,"type":"source"}},
//         "identifier": "count",
//         "pointer": {"length":1,"location":"storage","offset":30,"slot":"0x00"},
//         "type": {"id":"t_uint8"}
//       },
//       {
//         "declaration": {"range":{"length":11,"offset":227},"source":{"id":0,"type":"source"}},
//         "identifier": "name",
//         "pointer": {"define":{"slot":"0x01"},"in":{"template":"storage-t_string_storage"}},
//         "type": {"id":"t_string_storage"}
//       },
//       {
//         "declaration": {"range":{"length":21,"offset":244},"source":{"id":0,"type":"source"}},
//         "identifier": "locked",
//         "pointer": {"length":1,"location":"transient","offset":31,"slot":"0x00"},
//         "type": {"id":"t_bool"}
//       }
//     ]
//   },
//   "contract": {"definition":{"range":{"length":192,"offset":178},"source":{"id":0,"type":"source"}},"name":"C"},
//   "environment": "call",
//   "ethdebug": {"schema":"ethdebug/format/program","version":"0.1.0-draft.2"},
//   "instructions": [
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":0,"operation":{"arguments":["0x80"],"mnemonic":"PUSH1"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":2,"operation":{"arguments":["0x40"],"mnemonic":"PUSH1"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":4,"operation":{"mnemonic":"MSTORE"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":5,"operation":{"arguments":["0x12"],"mnemonic":"PUSH1"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":7,"operation":{"arguments":["0x0a"],"mnemonic":"PUSH1"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":9,"operation":{"mnemonic":"JUMP"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":10,"operation":{"mnemonic":"JUMPDEST"}},
//     {
//       "context": {
//         "code": {"range":{"length":30,"offset":309},"source":{"id":0,"type":"source"}},
//         "variables": [
//           {
//             "declaration": {"range":{"length":19,"offset":309},"source":{"id":0,"type":"source"}},
//             "identifier": "data",
//             "pointer": {"location":"stack","slot":0},
//             "type": {"id":"t_bytes_calldata_ptr"}
//           }
//         ]
//       },
//       "offset": 11,
//       "operation": {"mnemonic":"PUSH0"}
//     },
//     {
//       "context": {
//         "code": {"range":{"length":30,"offset":309},"source":{"id":0,"type":"source"}},
//         "variables": [
//           {
//             "declaration": {"range":{"length":19,"offset":309},"source":{"id":0,"type":"source"}},
//             "identifier": "data",
//             "pointer": {"group":[{"location":"stack","slot":1},{"location":"stack","slot":0}]},
//             "type": {"id":"t_bytes_calldata_ptr"}
//           }
//         ]
//       },
//       "offset": 12,
//       "operation": {"mnemonic":"CALLDATASIZE"}
//     },
//     {"context":{"code":{"range":{"length":12,"offset":349},"source":{"id":0,"type":"source"}}},"offset":13,"operation":{"mnemonic":"PUSH0"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":14,"operation":{"mnemonic":"POP"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":15,"operation":{"mnemonic":"POP"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":16,"operation":{"mnemonic":"POP"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":17,"operation":{"mnemonic":"JUMP"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":18,"operation":{"mnemonic":"JUMPDEST"}},
//     {"context":{"code":{"range":{"length":97,"offset":271},"source":{"id":0,"type":"source"}}},"offset":19,"operation":{"mnemonic":"STOP"}}
//   ]
// }
