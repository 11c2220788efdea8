// outputs: evm.deployedBytecode.ethdebug
// settings: {"experimental": true, "viaIR": true, "optimizer": {"enabled": true}, "metadata": {"appendCBOR": false}}
contract C {
    function mark() private { assembly { sstore(1, 2) } }
    fallback() external payable { mark(); }
}
// ----
// C evm.deployedBytecode.ethdebug:
// {
//   "contract": {"definition":{"range":{"length":116,"offset":160},"source":{"id":0,"type":"source"}},"name":"C"},
//   "environment": "call",
//   "ethdebug": {"schema":"ethdebug/format/program","version":"0.1.0-draft.2"},
//   "instructions": [
//     {
//       "context": {
//         "code": {"range":{"length":12,"offset":214},"source":{"id":0,"type":"source"}},
//         "gather": [
//           {"code":{"range":{"length":53,"offset":177},"source":{"id":0,"type":"source"}},"remark":"inlined code"},
//           {"code":{"range":{"length":6,"offset":265},"source":{"id":0,"type":"source"}},"remark":"inlined at"},
//           {"code":{"range":{"length":39,"offset":235},"source":{"id":0,"type":"source"}},"remark":"inlined code"},
//           {"code":{"range":{"length":39,"offset":235},"source":{"id":0,"type":"source"}},"remark":"inlined at"}
//         ]
//       },
//       "offset": 0,
//       "operation": {"arguments":["0x02"],"mnemonic":"PUSH1"}
//     },
//     {
//       "context": {
//         "code": {"range":{"length":12,"offset":214},"source":{"id":0,"type":"source"}},
//         "gather": [
//           {"code":{"range":{"length":53,"offset":177},"source":{"id":0,"type":"source"}},"remark":"inlined code"},
//           {"code":{"range":{"length":6,"offset":265},"source":{"id":0,"type":"source"}},"remark":"inlined at"},
//           {"code":{"range":{"length":39,"offset":235},"source":{"id":0,"type":"source"}},"remark":"inlined code"},
//           {"code":{"range":{"length":39,"offset":235},"source":{"id":0,"type":"source"}},"remark":"inlined at"}
//         ]
//       },
//       "offset": 2,
//       "operation": {"arguments":["0x01"],"mnemonic":"PUSH1"}
//     },
//     {
//       "context": {
//         "code": {"range":{"length":12,"offset":214},"source":{"id":0,"type":"source"}},
//         "gather": [
//           {"code":{"range":{"length":53,"offset":177},"source":{"id":0,"type":"source"}},"remark":"inlined code"},
//           {"code":{"range":{"length":6,"offset":265},"source":{"id":0,"type":"source"}},"remark":"inlined at"},
//           {"code":{"range":{"length":39,"offset":235},"source":{"id":0,"type":"source"}},"remark":"inlined code"},
//           {"code":{"range":{"length":39,"offset":235},"source":{"id":0,"type":"source"}},"remark":"inlined at"}
//         ]
//       },
//       "offset": 4,
//       "operation": {"mnemonic":"SSTORE"}
//     },
//     {"context":{"code":{"range":{"length":39,"offset":235},"source":{"id":0,"type":"source"}}},"offset":5,"operation":{"mnemonic":"STOP"}}
//   ]
// }
