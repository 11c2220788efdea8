// outputs: ast
pragma experimental next;
linear type Debt is uint8;
function dozen(uint8 count) pure suffix returns (uint8) { return count; }
function same<T>(T item) pure returns (T) { return item; }
function f(comptime uint8 n) pure returns (uint8) {
    lam () pure { return; };
    return same<uint8>(2 dozen);
}
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "exportedSymbols": {"Debt":[3],"dozen":[13],"f":[49],"same":[26]},
//   "id": 50,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {"id":1,"literals":["experimental","next"],"nodeType":"PragmaDirective","src":"16:25:0"},
//     {
//       "canonicalName": "Debt",
//       "id": 3,
//       "linear": true,
//       "name": "Debt",
//       "nameLocation": "54:4:0",
//       "nodeType": "UserDefinedValueTypeDefinition",
//       "src": "42:26:0",
//       "underlyingType": {"id":2,"name":"uint8","nodeType":"ElementaryTypeName","src":"62:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}}
//     },
//     {
//       "body": {
//         "id": 12,
//         "nodeType": "Block",
//         "src": "125:17:0",
//         "statements": [
//           {
//             "expression": {
//               "id": 10,
//               "name": "count",
//               "nodeType": "Identifier",
//               "overloadedDeclarations": [],
//               "referencedDeclaration": 5,
//               "src": "134:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//             },
//             "functionReturnParameters": 9,
//             "id": 11,
//             "nodeType": "Return",
//             "src": "127:12:0"
//           }
//         ]
//       },
//       "id": 13,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "dozen",
//       "nameLocation": "78:5:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 6,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 5,
//             "mutability": "mutable",
//             "name": "count",
//             "nameLocation": "90:5:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 13,
//             "src": "84:11:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//             "typeName": {"id":4,"name":"uint8","nodeType":"ElementaryTypeName","src":"84:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "83:13:0"
//       },
//       "returnParameters": {
//         "id": 9,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 8,
//             "mutability": "mutable",
//             "name": "",
//             "nameLocation": "-1:-1:-1",
//             "nodeType": "VariableDeclaration",
//             "scope": 13,
//             "src": "118:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//             "typeName": {"id":7,"name":"uint8","nodeType":"ElementaryTypeName","src":"118:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "117:7:0"
//       },
//       "scope": 50,
//       "src": "69:73:0",
//       "stateMutability": "pure",
//       "suffix": true,
//       "virtual": false,
//       "visibility": "internal"
//     },
//     {
//       "body": {
//         "id": 25,
//         "nodeType": "Block",
//         "src": "185:16:0",
//         "statements": [
//           {
//             "expression": {
//               "id": 23,
//               "name": "item",
//               "nodeType": "Identifier",
//               "overloadedDeclarations": [],
//               "referencedDeclaration": 17,
//               "src": "194:4:0",
//               "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$14","typeString":"T"}
//             },
//             "functionReturnParameters": 22,
//             "id": 24,
//             "nodeType": "Return",
//             "src": "187:11:0"
//           }
//         ]
//       },
//       "bounds": [],
//       "id": 26,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "same",
//       "nameLocation": "152:4:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 18,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 17,
//             "mutability": "mutable",
//             "name": "item",
//             "nameLocation": "162:4:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 26,
//             "src": "160:6:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$14","typeString":"T"},
//             "typeName": {
//               "id": 16,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":15,"name":"T","nameLocations":["160:1:0"],"nodeType":"IdentifierPath","referencedDeclaration":14,"src":"160:1:0"},
//               "referencedDeclaration": 14,
//               "src": "160:1:0",
//               "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$14","typeString":"T"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "159:8:0"
//       },
//       "returnParameters": {
//         "id": 22,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 21,
//             "mutability": "mutable",
//             "name": "",
//             "nameLocation": "-1:-1:-1",
//             "nodeType": "VariableDeclaration",
//             "scope": 26,
//             "src": "182:1:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$14","typeString":"T"},
//             "typeName": {
//               "id": 20,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":19,"name":"T","nameLocations":["182:1:0"],"nodeType":"IdentifierPath","referencedDeclaration":14,"src":"182:1:0"},
//               "referencedDeclaration": 14,
//               "src": "182:1:0",
//               "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$14","typeString":"T"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "181:3:0"
//       },
//       "scope": 50,
//       "src": "143:58:0",
//       "stateMutability": "pure",
//       "typeParameters": [{"id":14,"name":"T","nameLocation":"157:1:0","nodeType":"TypeParameter","src":"157:1:0"}],
//       "virtual": false,
//       "visibility": "internal"
//     },
//     {
//       "body": {
//         "id": 48,
//         "nodeType": "Block",
//         "src": "252:65:0",
//         "statements": [
//           {
//             "expression": {
//               "function": {
//                 "body": {"id":36,"nodeType":"Block","src":"270:11:0","statements":[{"functionReturnParameters":34,"id":35,"nodeType":"Return","src":"272:7:0"}]},
//                 "id": 37,
//                 "implemented": true,
//                 "kind": "function",
//                 "modifiers": [],
//                 "name": "",
//                 "nameLocation": "-1:-1:-1",
//                 "nodeType": "FunctionDefinition",
//                 "parameters": {"id":33,"nodeType":"ParameterList","parameters":[],"src":"262:2:0"},
//                 "returnParameters": {"id":34,"nodeType":"ParameterList","parameters":[],"src":"270:0:0"},
//                 "scope": 48,
//                 "src": "258:23:0",
//                 "stateMutability": "pure",
//                 "virtual": false,
//                 "visibility": "internal"
//               },
//               "id": 38,
//               "isConstant": false,
//               "isLValue": false,
//               "isPure": false,
//               "lValueRequested": false,
//               "nodeType": "LambdaExpression",
//               "src": "258:23:0",
//               "typeDescriptions": {"typeIdentifier":"t_function_internal_pure$__$returns$__$","typeString":"function () pure"}
//             },
//             "id": 39,
//             "nodeType": "ExpressionStatement",
//             "src": "258:23:0"
//           },
//           {
//             "expression": {
//               "arguments": [
//                 {
//                   "id": 45,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": true,
//                   "lValueRequested": false,
//                   "literal": {
//                     "hexValue": "32",
//                     "id": 43,
//                     "isConstant": false,
//                     "isLValue": false,
//                     "isPure": true,
//                     "kind": "number",
//                     "lValueRequested": false,
//                     "nodeType": "Literal",
//                     "src": "306:1:0",
//                     "typeDescriptions": {"typeIdentifier":"t_rational_2_by_1","typeString":"int_const 2"},
//                     "value": "2"
//                   },
//                   "nodeType": "SuffixedLiteral",
//                   "src": "306:7:0",
//                   "suffix": {
//                     "id": 44,
//                     "name": "dozen",
//                     "nodeType": "Identifier",
//                     "overloadedDeclarations": [],
//                     "referencedDeclaration": 13,
//                     "src": "308:5:0",
//                     "typeDescriptions": {"typeIdentifier":"t_function_internal_pure$_t_uint8_$returns$_t_uint8_$","typeString":"function (uint8) pure returns (uint8)"}
//                   },
//                   "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                 }
//               ],
//               "expression": {
//                 "argumentTypes": [{"typeIdentifier":"t_uint8","typeString":"uint8"}],
//                 "expression": {
//                   "argumentTypes": [{"typeIdentifier":"t_uint8","typeString":"uint8"}],
//                   "id": 40,
//                   "name": "same",
//                   "nodeType": "Identifier",
//                   "overloadedDeclarations": [],
//                   "referencedDeclaration": 26,
//                   "src": "294:4:0",
//                   "typeDescriptions": {"typeIdentifier":"t_function_internal_pure$_t_typeParameter$_T_$14_$returns$_t_typeParameter$_T_$14_$","typeString":"function (T) pure returns (T)"}
//                 },
//                 "id": 42,
//                 "isConstant": false,
//                 "isLValue": false,
//                 "isPure": false,
//                 "lValueRequested": false,
//                 "nodeType": "GenericInstance",
//                 "src": "294:11:0",
//                 "typeArguments": [{"id":41,"name":"uint8","nodeType":"ElementaryTypeName","src":"299:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}}],
//                 "typeDescriptions": {"typeIdentifier":"t_function_internal_pure$_t_typeParameter$_T_$14_$returns$_t_typeParameter$_T_$14_$","typeString":"function (T) pure returns (T)"}
//               },
//               "id": 46,
//               "isConstant": false,
//               "isLValue": false,
//               "isPure": false,
//               "kind": "functionCall",
//               "lValueRequested": false,
//               "nameLocations": [],
//               "names": [],
//               "nodeType": "FunctionCall",
//               "src": "294:20:0",
//               "tryCall": false,
//               "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//             },
//             "functionReturnParameters": 32,
//             "id": 47,
//             "nodeType": "Return",
//             "src": "287:27:0"
//           }
//         ]
//       },
//       "id": 49,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "f",
//       "nameLocation": "211:1:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 29,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "comptime": true,
//             "constant": false,
//             "id": 28,
//             "mutability": "mutable",
//             "name": "n",
//             "nameLocation": "228:1:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 49,
//             "src": "213:16:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//             "typeName": {"id":27,"name":"uint8","nodeType":"ElementaryTypeName","src":"222:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "212:18:0"
//       },
//       "returnParameters": {
//         "id": 32,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 31,
//             "mutability": "mutable",
//             "name": "",
//             "nameLocation": "-1:-1:-1",
//             "nodeType": "VariableDeclaration",
//             "scope": 49,
//             "src": "245:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//             "typeName": {"id":30,"name":"uint8","nodeType":"ElementaryTypeName","src":"245:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "244:7:0"
//       },
//       "scope": 50,
//       "src": "202:115:0",
//       "stateMutability": "pure",
//       "virtual": false,
//       "visibility": "internal"
//     }
//   ],
//   "src": "16:302:0"
// }
