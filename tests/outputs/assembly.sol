// outputs: evm.assembly evm.legacyAssembly
// settings: {"optimizer": {"enabled": true}, "metadata": {"bytecodeHash": "none"}}
library Math { function round() external {} }
contract C {
    address immutable owner = msg.sender;
    fallback() external { if (msg.sender == owner) Math.round(); }
}
// ----
// C evm.assembly:
//     /* "main":174:297 */
//   callvalue
//   tag_1
//   jumpi
//   dataSize(sub_0)
//   dataOffset(sub_0)
//   0xa0
//   codecopy
//   caller
//   0xa0
//   assignImmutable("owner")
//   dataSize(sub_0)
//   0xa0
//   return
// tag_1:
//   0x00
//   0x00
//   revert
//
// sub_0: assembly {
//         /* "main":174:297 */
//       callvalue
//       tag_1
//       jumpi
//         /* "main":273:278 */
//       immutable("owner")
//         /* "main":259:278 */
//       caller
//       eq
//         /* "main":255:292 */
//       tag_2
//       jumpi
//         /* "main":233:295 */
//       stop
//     tag_1:
//       0x00
//       0x00
//       revert
//         /* "main":233:295 */
//     tag_2:
//       tag_3
//       jump	// in
//     tag_4:
//       returndatasize
//       0x00
//       0x00
//       returndatacopy
//       returndatasize
//       0x00
//       revert
//         /* "main":233:233 */
//     tag_3:
//         /* "main":280:292 */
//       linkerSymbol("main:Math")
//       0x146ca531
//       0x00
//       mstore
//       dup1
//       extcodesize
//       iszero
//       tag_1
//       jumpi
//         /* "main":280:292 */
//       0x00
//       0x00
//       0x04
//       0x1c
//       dup5
//       gas
//       delegatecall
//       iszero
//       tag_4
//       jumpi
//         /* "main":233:295 */
//       stop
//
//     auxdata: 0xa264736f6c634300082768666572726f736f6c430003000017
// }
// C evm.legacyAssembly:
// {
//   ".code": [
//     {"begin":174,"end":297,"name":"CALLVALUE","source":0},
//     {"begin":174,"end":297,"name":"PUSH [tag]","source":0,"value":"1"},
//     {"begin":174,"end":297,"name":"JUMPI","source":0},
//     {"begin":174,"end":297,"name":"PUSH #[$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":174,"end":297,"name":"PUSH [$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":174,"end":297,"name":"PUSH","source":0,"value":"A0"},
//     {"begin":174,"end":297,"name":"CODECOPY","source":0},
//     {"begin":174,"end":297,"name":"CALLER","source":0},
//     {"begin":174,"end":297,"name":"PUSH","source":0,"value":"A0"},
//     {"begin":174,"end":297,"name":"ASSIGNIMMUTABLE","source":0,"value":"owner"},
//     {"begin":174,"end":297,"name":"PUSH #[$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":174,"end":297,"name":"PUSH","source":0,"value":"A0"},
//     {"begin":174,"end":297,"name":"RETURN","source":0},
//     {"begin":174,"end":297,"name":"tag","source":0,"value":"1"},
//     {"begin":174,"end":297,"name":"JUMPDEST","source":0},
//     {"begin":174,"end":297,"name":"PUSH","source":0,"value":"0"},
//     {"begin":174,"end":297,"name":"PUSH","source":0,"value":"0"},
//     {"begin":174,"end":297,"name":"REVERT","source":0}
//   ],
//   ".data": {
//     "0": {
//       ".auxdata": "a264736f6c634300082768666572726f736f6c430003000017",
//       ".code": [
//         {"begin":174,"end":297,"name":"CALLVALUE","source":0},
//         {"begin":174,"end":297,"name":"PUSH [tag]","source":0,"value":"1"},
//         {"begin":174,"end":297,"name":"JUMPI","source":0},
//         {"begin":273,"end":278,"name":"PUSHIMMUTABLE","source":0,"value":"owner"},
//         {"begin":259,"end":278,"name":"CALLER","source":0},
//         {"begin":259,"end":278,"name":"EQ","source":0},
//         {"begin":255,"end":292,"name":"PUSH [tag]","source":0,"value":"2"},
//         {"begin":255,"end":292,"name":"JUMPI","source":0},
//         {"begin":233,"end":295,"name":"STOP","source":0},
//         {"begin":-1,"end":-1,"name":"tag","source":-1,"value":"1"},
//         {"begin":-1,"end":-1,"name":"JUMPDEST","source":-1},
//         {"begin":-1,"end":-1,"name":"PUSH","source":-1,"value":"0"},
//         {"begin":-1,"end":-1,"name":"PUSH","source":-1,"value":"0"},
//         {"begin":-1,"end":-1,"name":"REVERT","source":-1},
//         {"begin":233,"end":295,"name":"tag","source":0,"value":"2"},
//         {"begin":233,"end":295,"name":"JUMPDEST","source":0},
//         {"begin":233,"end":295,"name":"PUSH [tag]","source":0,"value":"3"},
//         {"begin":233,"end":295,"jumpType":"[in]","name":"JUMP","source":0},
//         {"begin":-1,"end":-1,"name":"tag","source":-1,"value":"4"},
//         {"begin":-1,"end":-1,"name":"JUMPDEST","source":-1},
//         {"begin":-1,"end":-1,"name":"RETURNDATASIZE","source":-1},
//         {"begin":-1,"end":-1,"name":"PUSH","source":-1,"value":"0"},
//         {"begin":-1,"end":-1,"name":"PUSH","source":-1,"value":"0"},
//         {"begin":-1,"end":-1,"name":"RETURNDATACOPY","source":-1},
//         {"begin":-1,"end":-1,"name":"RETURNDATASIZE","source":-1},
//         {"begin":-1,"end":-1,"name":"PUSH","source":-1,"value":"0"},
//         {"begin":-1,"end":-1,"name":"REVERT","source":-1},
//         {"begin":233,"end":233,"name":"tag","source":0,"value":"3"},
//         {"begin":233,"end":233,"name":"JUMPDEST","source":0},
//         {"begin":280,"end":292,"name":"PUSHLIB","source":0,"value":"main:Math"},
//         {"begin":280,"end":292,"name":"PUSH","source":0,"value":"146CA531"},
//         {"begin":280,"end":292,"name":"PUSH","source":0,"value":"0"},
//         {"begin":280,"end":292,"name":"MSTORE","source":0},
//         {"begin":280,"end":292,"name":"DUP1","source":0},
//         {"begin":280,"end":292,"name":"EXTCODESIZE","source":0},
//         {"begin":280,"end":292,"name":"ISZERO","source":0},
//         {"begin":-1,"end":-1,"name":"PUSH [tag]","source":-1,"value":"1"},
//         {"begin":-1,"end":-1,"name":"JUMPI","source":-1},
//         {"begin":280,"end":292,"name":"PUSH","source":0,"value":"0"},
//         {"begin":280,"end":292,"name":"PUSH","source":0,"value":"0"},
//         {"begin":280,"end":292,"name":"PUSH","source":0,"value":"4"},
//         {"begin":280,"end":292,"name":"PUSH","source":0,"value":"1C"},
//         {"begin":280,"end":292,"name":"DUP5","source":0},
//         {"begin":280,"end":292,"name":"GAS","source":0},
//         {"begin":280,"end":292,"name":"DELEGATECALL","source":0},
//         {"begin":280,"end":292,"name":"ISZERO","source":0},
//         {"begin":280,"end":292,"name":"PUSH [tag]","source":0,"value":"4"},
//         {"begin":280,"end":292,"name":"JUMPI","source":0},
//         {"begin":233,"end":295,"name":"STOP","source":0}
//       ]
//     }
//   },
//   "sourceList": ["main"]
// }
// Math evm.assembly:
//     /* "main":128:173 */
//   0x80
//   0x40
//   mstore
//   dataSize(sub_0)
//   dataOffset(sub_0)
//   0x00
//   codecopy
//   address
//   0x00
//   assignImmutable("library_deploy_address")
//   dataSize(sub_0)
//   0x00
//   return
//
// sub_0: assembly {
//         /* "main":128:173 */
//       0x00
//       calldataload
//       0xe0
//       shr
//       0x146ca531
//       sub
//       tag_1
//       jumpi
//         /* "main":143:171 */
//       immutable("library_deploy_address")
//       address
//       eq
//       tag_1
//       jumpi
//         /* "main":143:171 */
//       stop
//     tag_1:
//       0x00
//       0x00
//       revert
//
//     auxdata: 0xa264736f6c634300082768666572726f736f6c430003000017
// }
// Math evm.legacyAssembly:
// {
//   ".code": [
//     {"begin":128,"end":173,"name":"PUSH","source":0,"value":"80"},
//     {"begin":128,"end":173,"name":"PUSH","source":0,"value":"40"},
//     {"begin":128,"end":173,"name":"MSTORE","source":0},
//     {"begin":128,"end":173,"name":"PUSH #[$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":128,"end":173,"name":"PUSH [$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":128,"end":173,"name":"PUSH","source":0,"value":"0"},
//     {"begin":128,"end":173,"name":"CODECOPY","source":0},
//     {"begin":128,"end":173,"name":"ADDRESS","source":0},
//     {"begin":128,"end":173,"name":"PUSH","source":0,"value":"0"},
//     {"begin":128,"end":173,"name":"ASSIGNIMMUTABLE","source":0,"value":"library_deploy_address"},
//     {"begin":128,"end":173,"name":"PUSH #[$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":128,"end":173,"name":"PUSH","source":0,"value":"0"},
//     {"begin":128,"end":173,"name":"RETURN","source":0}
//   ],
//   ".data": {
//     "0": {
//       ".auxdata": "a264736f6c634300082768666572726f736f6c430003000017",
//       ".code": [
//         {"begin":128,"end":173,"name":"PUSH","source":0,"value":"0"},
//         {"begin":128,"end":173,"name":"CALLDATALOAD","source":0},
//         {"begin":128,"end":173,"name":"PUSH","source":0,"value":"E0"},
//         {"begin":128,"end":173,"name":"SHR","source":0},
//         {"begin":128,"end":173,"name":"PUSH","source":0,"value":"146CA531"},
//         {"begin":128,"end":173,"name":"SUB","source":0},
//         {"begin":128,"end":173,"name":"PUSH [tag]","source":0,"value":"1"},
//         {"begin":128,"end":173,"name":"JUMPI","source":0},
//         {"begin":143,"end":171,"name":"PUSHIMMUTABLE","source":0,"value":"library_deploy_address"},
//         {"begin":143,"end":171,"name":"ADDRESS","source":0},
//         {"begin":143,"end":171,"name":"EQ","source":0},
//         {"begin":-1,"end":-1,"name":"PUSH [tag]","source":-1,"value":"1"},
//         {"begin":-1,"end":-1,"name":"JUMPI","source":-1},
//         {"begin":143,"end":171,"name":"STOP","source":0},
//         {"begin":-1,"end":-1,"name":"tag","source":-1,"value":"1"},
//         {"begin":-1,"end":-1,"name":"JUMPDEST","source":-1},
//         {"begin":-1,"end":-1,"name":"PUSH","source":-1,"value":"0"},
//         {"begin":-1,"end":-1,"name":"PUSH","source":-1,"value":"0"},
//         {"begin":-1,"end":-1,"name":"REVERT","source":-1}
//       ]
//     }
//   },
//   "sourceList": ["main"]
// }
