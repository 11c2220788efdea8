// outputs: ast
function run(bytes storage data, uint256 size) {
    assembly ("memory-safe") {
        function pair(seed) -> low, high { leave }
        let first, second := pair(data.slot)
        for {} true {} { if first { break } continue }
        switch size case "one" { size := 0x2 } default {}
    }
}
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "exportedSymbols": {"run":[9]},
//   "id": 10,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {
//       "body": {
//         "id": 8,
//         "nodeType": "Block",
//         "src": "63:249:0",
//         "statements": [
//           {
//             "AST": {
//               "nativeSrc": "94:216:0",
//               "nodeType": "YulBlock",
//               "src": "94:216:0",
//               "statements": [
//                 {
//                   "body": {"nativeSrc":"137:9:0","nodeType":"YulBlock","src":"137:9:0","statements":[{"nativeSrc":"139:5:0","nodeType":"YulLeave","src":"139:5:0"}]},
//                   "name": "pair",
//                   "nativeSrc": "104:42:0",
//                   "nodeType": "YulFunctionDefinition",
//                   "parameters": [{"name":"seed","nativeSrc":"118:4:0","nodeType":"YulTypedName","src":"118:4:0","type":""}],
//                   "returnVariables": [
//                     {"name":"low","nativeSrc":"127:3:0","nodeType":"YulTypedName","src":"127:3:0","type":""},
//                     {"name":"high","nativeSrc":"132:4:0","nodeType":"YulTypedName","src":"132:4:0","type":""}
//                   ],
//                   "src": "104:42:0"
//                 },
//                 {
//                   "nativeSrc": "155:36:0",
//                   "nodeType": "YulVariableDeclaration",
//                   "src": "155:36:0",
//                   "value": {
//                     "arguments": [{"name":"data.slot","nativeSrc":"181:9:0","nodeType":"YulIdentifier","src":"181:9:0"}],
//                     "functionName": {"name":"pair","nativeSrc":"176:4:0","nodeType":"YulIdentifier","src":"176:4:0"},
//                     "nativeSrc": "176:15:0",
//                     "nodeType": "YulFunctionCall",
//                     "src": "176:15:0"
//                   },
//                   "variables": [
//                     {"name":"first","nativeSrc":"159:5:0","nodeType":"YulTypedName","src":"159:5:0","type":""},
//                     {"name":"second","nativeSrc":"166:6:0","nodeType":"YulTypedName","src":"166:6:0","type":""}
//                   ]
//                 },
//                 {
//                   "body": {
//                     "nativeSrc": "215:31:0",
//                     "nodeType": "YulBlock",
//                     "src": "215:31:0",
//                     "statements": [
//                       {
//                         "body": {"nativeSrc":"226:9:0","nodeType":"YulBlock","src":"226:9:0","statements":[{"nativeSrc":"228:5:0","nodeType":"YulBreak","src":"228:5:0"}]},
//                         "condition": {"name":"first","nativeSrc":"220:5:0","nodeType":"YulIdentifier","src":"220:5:0"},
//                         "nativeSrc": "217:18:0",
//                         "nodeType": "YulIf",
//                         "src": "217:18:0"
//                       },
//                       {"nativeSrc":"236:8:0","nodeType":"YulContinue","src":"236:8:0"}
//                     ]
//                   },
//                   "condition": {"kind":"bool","nativeSrc":"207:4:0","nodeType":"YulLiteral","src":"207:4:0","type":"","value":"true"},
//                   "nativeSrc": "200:46:0",
//                   "nodeType": "YulForLoop",
//                   "post": {"nativeSrc":"212:2:0","nodeType":"YulBlock","src":"212:2:0","statements":[]},
//                   "pre": {"nativeSrc":"204:2:0","nodeType":"YulBlock","src":"204:2:0","statements":[]},
//                   "src": "200:46:0"
//                 },
//                 {
//                   "cases": [
//                     {
//                       "body": {
//                         "nativeSrc": "278:15:0",
//                         "nodeType": "YulBlock",
//                         "src": "278:15:0",
//                         "statements": [
//                           {
//                             "nativeSrc": "280:11:0",
//                             "nodeType": "YulAssignment",
//                             "src": "280:11:0",
//                             "value": {"kind":"number","nativeSrc":"288:3:0","nodeType":"YulLiteral","src":"288:3:0","type":"","value":"0x2"},
//                             "variableNames": [{"name":"size","nativeSrc":"280:4:0","nodeType":"YulIdentifier","src":"280:4:0"}]
//                           }
//                         ]
//                       },
//                       "nativeSrc": "267:26:0",
//                       "nodeType": "YulCase",
//                       "src": "267:26:0",
//                       "value": {"hexValue":"6f6e65","kind":"string","nativeSrc":"272:5:0","nodeType":"YulLiteral","src":"272:5:0","type":"","value":"one"}
//                     },
//                     {
//                       "body": {"nativeSrc":"302:2:0","nodeType":"YulBlock","src":"302:2:0","statements":[]},
//                       "nativeSrc": "294:10:0",
//                       "nodeType": "YulCase",
//                       "src": "294:10:0",
//                       "value": "default"
//                     }
//                   ],
//                   "expression": {"name":"size","nativeSrc":"262:4:0","nodeType":"YulIdentifier","src":"262:4:0"},
//                   "nativeSrc": "255:49:0",
//                   "nodeType": "YulSwitch",
//                   "src": "255:49:0"
//                 }
//               ]
//             },
//             "evmVersion": "osaka",
//             "externalReferences": [
//               {"declaration":2,"isOffset":false,"isSlot":true,"src":"181:9:0","suffix":"slot","valueSize":1},
//               {"declaration":4,"isOffset":false,"isSlot":false,"src":"262:4:0","valueSize":1},
//               {"declaration":4,"isOffset":false,"isSlot":false,"src":"280:4:0","valueSize":1}
//             ],
//             "flags": ["memory-safe"],
//             "id": 7,
//             "nodeType": "InlineAssembly",
//             "src": "69:241:0"
//           }
//         ]
//       },
//       "id": 9,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "run",
//       "nameLocation": "25:3:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 5,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 2,
//             "mutability": "mutable",
//             "name": "data",
//             "nameLocation": "43:4:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 9,
//             "src": "29:18:0",
//             "stateVariable": false,
//             "storageLocation": "storage",
//             "typeDescriptions": {"typeIdentifier":"t_bytes_storage_ptr","typeString":"bytes"},
//             "typeName": {"id":1,"name":"bytes","nodeType":"ElementaryTypeName","src":"29:5:0","typeDescriptions":{"typeIdentifier":"t_bytes_storage_ptr","typeString":"bytes"}},
//             "visibility": "internal"
//           },
//           {
//             "constant": false,
//             "id": 4,
//             "mutability": "mutable",
//             "name": "size",
//             "nameLocation": "57:4:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 9,
//             "src": "49:12:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_uint256","typeString":"uint256"},
//             "typeName": {"id":3,"name":"uint256","nodeType":"ElementaryTypeName","src":"49:7:0","typeDescriptions":{"typeIdentifier":"t_uint256","typeString":"uint256"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "28:34:0"
//       },
//       "returnParameters": {"id":6,"nodeType":"ParameterList","parameters":[],"src":"63:0:0"},
//       "scope": 10,
//       "src": "16:296:0",
//       "stateMutability": "nonpayable",
//       "virtual": false,
//       "visibility": "internal"
//     }
//   ],
//   "src": "16:297:0"
// }
