// outputs: ast
event Paid();
error Late();
function run(function() external returns (bool) probe, bool flag) {
    (bool first, ) = (flag, flag);
    for (;;) if (first) break; else continue;
    while (flag) do {} while (flag);
    unchecked { emit Paid(); }
    try probe() returns (bool) { return; } catch Panic(uint256) {} catch { revert Late(); }
}
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "exportedSymbols": {"Late":[4],"Paid":[2],"run":[55]},
//   "id": 56,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {
//       "anonymous": false,
//       "eventSelector": "34ec5380860d4fd12cd95d4d2f001afc87d48bfc50847bec134b0c315c8e2d77",
//       "id": 2,
//       "name": "Paid",
//       "nameLocation": "22:4:0",
//       "nodeType": "EventDefinition",
//       "parameters": {"id":1,"nodeType":"ParameterList","parameters":[],"src":"26:2:0"},
//       "src": "16:13:0"
//     },
//     {
//       "errorSelector": "86ceaa08",
//       "id": 4,
//       "name": "Late",
//       "nameLocation": "36:4:0",
//       "nodeType": "ErrorDefinition",
//       "parameters": {"id":3,"nodeType":"ParameterList","parameters":[],"src":"40:2:0"},
//       "src": "30:13:0"
//     },
//     {
//       "body": {
//         "id": 54,
//         "nodeType": "Block",
//         "src": "110:244:0",
//         "statements": [
//           {
//             "assignments": [16,null],
//             "declarations": [
//               {
//                 "constant": false,
//                 "id": 16,
//                 "mutability": "mutable",
//                 "name": "first",
//                 "nameLocation": "122:5:0",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 54,
//                 "src": "117:10:0",
//                 "stateVariable": false,
//                 "storageLocation": "default",
//                 "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//                 "typeName": {"id":15,"name":"bool","nodeType":"ElementaryTypeName","src":"117:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}},
//                 "visibility": "internal"
//               },
//               null
//             ],
//             "id": 20,
//             "initialValue": {
//               "components": [
//                 {
//                   "id": 17,
//                   "name": "flag",
//                   "nodeType": "Identifier",
//                   "overloadedDeclarations": [],
//                   "referencedDeclaration": 12,
//                   "src": "134:4:0",
//                   "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//                 },
//                 {
//                   "id": 18,
//                   "name": "flag",
//                   "nodeType": "Identifier",
//                   "overloadedDeclarations": [],
//                   "referencedDeclaration": 12,
//                   "src": "140:4:0",
//                   "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//                 }
//               ],
//               "id": 19,
//               "isConstant": false,
//               "isInlineArray": false,
//               "isLValue": false,
//               "isPure": false,
//               "lValueRequested": false,
//               "nodeType": "TupleExpression",
//               "src": "133:12:0",
//               "typeDescriptions": {"typeIdentifier":"t_tuple$_t_bool_$_t_bool_$","typeString":"tuple(bool,bool)"}
//             },
//             "nodeType": "VariableDeclarationStatement",
//             "src": "116:29:0"
//           },
//           {
//             "body": {
//               "condition": {
//                 "id": 21,
//                 "name": "first",
//                 "nodeType": "Identifier",
//                 "overloadedDeclarations": [],
//                 "referencedDeclaration": 16,
//                 "src": "164:5:0",
//                 "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//               },
//               "falseBody": {"id":23,"nodeType":"Continue","src":"183:8:0"},
//               "id": 24,
//               "nodeType": "IfStatement",
//               "src": "160:31:0",
//               "trueBody": {"id":22,"nodeType":"Break","src":"171:5:0"}
//             },
//             "id": 25,
//             "isSimpleCounterLoop": false,
//             "nodeType": "ForStatement",
//             "src": "151:40:0"
//           },
//           {
//             "body": {
//               "body": {"id":27,"nodeType":"Block","src":"213:2:0","statements":[]},
//               "condition": {
//                 "id": 28,
//                 "name": "flag",
//                 "nodeType": "Identifier",
//                 "overloadedDeclarations": [],
//                 "referencedDeclaration": 12,
//                 "src": "223:4:0",
//                 "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//               },
//               "id": 29,
//               "nodeType": "DoWhileStatement",
//               "src": "210:19:0"
//             },
//             "condition": {
//               "id": 26,
//               "name": "flag",
//               "nodeType": "Identifier",
//               "overloadedDeclarations": [],
//               "referencedDeclaration": 12,
//               "src": "204:4:0",
//               "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//             },
//             "id": 30,
//             "nodeType": "WhileStatement",
//             "src": "197:32:0"
//           },
//           {
//             "id": 34,
//             "nodeType": "UncheckedBlock",
//             "src": "234:26:0",
//             "statements": [
//               {
//                 "eventCall": {
//                   "arguments": [],
//                   "expression": {
//                     "argumentTypes": [],
//                     "id": 31,
//                     "name": "Paid",
//                     "nodeType": "Identifier",
//                     "overloadedDeclarations": [],
//                     "referencedDeclaration": 2,
//                     "src": "251:4:0",
//                     "typeDescriptions": {"typeIdentifier":"t_function_event_nonpayable$__$returns$__$","typeString":"function ()"}
//                   },
//                   "id": 32,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": false,
//                   "kind": "functionCall",
//                   "lValueRequested": false,
//                   "nameLocations": [],
//                   "names": [],
//                   "nodeType": "FunctionCall",
//                   "src": "251:6:0",
//                   "tryCall": false,
//                   "typeDescriptions": {"typeIdentifier":"t_tuple$__$","typeString":"tuple()"}
//                 },
//                 "id": 33,
//                 "nodeType": "EmitStatement",
//                 "src": "246:11:0"
//               }
//             ]
//           },
//           {
//             "clauses": [
//               {
//                 "block": {"id":41,"nodeType":"Block","src":"292:11:0","statements":[{"functionReturnParameters":14,"id":40,"nodeType":"Return","src":"294:7:0"}]},
//                 "errorName": "",
//                 "id": 42,
//                 "nodeType": "TryCatchClause",
//                 "parameters": {
//                   "id": 39,
//                   "nodeType": "ParameterList",
//                   "parameters": [
//                     {
//                       "constant": false,
//                       "id": 38,
//                       "mutability": "mutable",
//                       "name": "",
//                       "nameLocation": "-1:-1:-1",
//                       "nodeType": "VariableDeclaration",
//                       "scope": 42,
//                       "src": "286:4:0",
//                       "stateVariable": false,
//                       "storageLocation": "default",
//                       "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//                       "typeName": {"id":37,"name":"bool","nodeType":"ElementaryTypeName","src":"286:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}},
//                       "visibility": "internal"
//                     }
//                   ],
//                   "src": "285:6:0"
//                 },
//                 "src": "277:26:0"
//               },
//               {
//                 "block": {"id":46,"nodeType":"Block","src":"325:2:0","statements":[]},
//                 "errorName": "Panic",
//                 "id": 47,
//                 "nodeType": "TryCatchClause",
//                 "parameters": {
//                   "id": 45,
//                   "nodeType": "ParameterList",
//                   "parameters": [
//                     {
//                       "constant": false,
//                       "id": 44,
//                       "mutability": "mutable",
//                       "name": "",
//                       "nameLocation": "-1:-1:-1",
//                       "nodeType": "VariableDeclaration",
//                       "scope": 47,
//                       "src": "316:7:0",
//                       "stateVariable": false,
//                       "storageLocation": "default",
//                       "typeDescriptions": {"typeIdentifier":"t_uint256","typeString":"uint256"},
//                       "typeName": {"id":43,"name":"uint256","nodeType":"ElementaryTypeName","src":"316:7:0","typeDescriptions":{"typeIdentifier":"t_uint256","typeString":"uint256"}},
//                       "visibility": "internal"
//                     }
//                   ],
//                   "src": "315:9:0"
//                 },
//                 "src": "304:23:0"
//               },
//               {
//                 "block": {
//                   "id": 51,
//                   "nodeType": "Block",
//                   "src": "334:18:0",
//                   "statements": [
//                     {
//                       "errorCall": {
//                         "arguments": [],
//                         "expression": {
//                           "argumentTypes": [],
//                           "id": 48,
//                           "name": "Late",
//                           "nodeType": "Identifier",
//                           "overloadedDeclarations": [],
//                           "referencedDeclaration": 4,
//                           "src": "343:4:0",
//                           "typeDescriptions": {"typeIdentifier":"t_function_error_pure$__$returns$_t_error_$","typeString":"function () pure returns (error)"}
//                         },
//                         "id": 49,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": false,
//                         "kind": "functionCall",
//                         "lValueRequested": false,
//                         "nameLocations": [],
//                         "names": [],
//                         "nodeType": "FunctionCall",
//                         "src": "343:6:0",
//                         "tryCall": false,
//                         "typeDescriptions": {"typeIdentifier":"t_error","typeString":"error"}
//                       },
//                       "id": 50,
//                       "nodeType": "RevertStatement",
//                       "src": "336:13:0"
//                     }
//                   ]
//                 },
//                 "errorName": "",
//                 "id": 52,
//                 "nodeType": "TryCatchClause",
//                 "src": "328:24:0"
//               }
//             ],
//             "externalCall": {
//               "arguments": [],
//               "expression": {
//                 "argumentTypes": [],
//                 "id": 35,
//                 "name": "probe",
//                 "nodeType": "Identifier",
//                 "overloadedDeclarations": [],
//                 "referencedDeclaration": 10,
//                 "src": "269:5:0",
//                 "typeDescriptions": {"typeIdentifier":"t_function_external_nonpayable$__$returns$_t_bool_$","typeString":"function () external returns (bool)"}
//               },
//               "id": 36,
//               "isConstant": false,
//               "isLValue": false,
//               "isPure": false,
//               "kind": "functionCall",
//               "lValueRequested": false,
//               "nameLocations": [],
//               "names": [],
//               "nodeType": "FunctionCall",
//               "src": "269:7:0",
//               "tryCall": true,
//               "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//             },
//             "id": 53,
//             "nodeType": "TryStatement",
//             "src": "265:87:0"
//           }
//         ]
//       },
//       "id": 55,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "run",
//       "nameLocation": "53:3:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 13,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 10,
//             "mutability": "mutable",
//             "name": "probe",
//             "nameLocation": "92:5:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 55,
//             "src": "57:40:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_function_external_nonpayable$__$returns$_t_bool_$","typeString":"function () external returns (bool)"},
//             "typeName": {
//               "id": 9,
//               "nodeType": "FunctionTypeName",
//               "parameterTypes": {"id":5,"nodeType":"ParameterList","parameters":[],"src":"65:2:0"},
//               "returnParameterTypes": {
//                 "id": 8,
//                 "nodeType": "ParameterList",
//                 "parameters": [
//                   {
//                     "constant": false,
//                     "id": 7,
//                     "mutability": "mutable",
//                     "name": "",
//                     "nameLocation": "-1:-1:-1",
//                     "nodeType": "VariableDeclaration",
//                     "scope": 9,
//                     "src": "86:4:0",
//                     "stateVariable": false,
//                     "storageLocation": "default",
//                     "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//                     "typeName": {"id":6,"name":"bool","nodeType":"ElementaryTypeName","src":"86:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}},
//                     "visibility": "internal"
//                   }
//                 ],
//                 "src": "85:6:0"
//               },
//               "src": "57:40:0",
//               "stateMutability": "nonpayable",
//               "typeDescriptions": {"typeIdentifier":"t_function_external_nonpayable$__$returns$_t_bool_$","typeString":"function () external returns (bool)"},
//               "visibility": "external"
//             },
//             "visibility": "internal"
//           },
//           {
//             "constant": false,
//             "id": 12,
//             "mutability": "mutable",
//             "name": "flag",
//             "nameLocation": "104:4:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 55,
//             "src": "99:9:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//             "typeName": {"id":11,"name":"bool","nodeType":"ElementaryTypeName","src":"99:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "56:53:0"
//       },
//       "returnParameters": {"id":14,"nodeType":"ParameterList","parameters":[],"src":"110:0:0"},
//       "scope": 56,
//       "src": "44:310:0",
//       "stateMutability": "nonpayable",
//       "virtual": false,
//       "visibility": "internal"
//     }
//   ],
//   "src": "16:339:0"
// }
