// outputs: ast
pragma experimental next;
enum Shape { Point, Line(uint8, bool) }
function length(Shape shape) pure returns (uint8) {
    match (shape) {
        case Shape.Line(size, true) { return size; }
        case _ { return comptime(2); }
    }
}
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "exportedSymbols": {"Shape":[9],"length":[37]},
//   "id": 38,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {"id":1,"literals":["experimental","next"],"nodeType":"PragmaDirective","src":"16:25:0"},
//     {
//       "canonicalName": "Shape",
//       "id": 9,
//       "members": [
//         {"id":2,"name":"Point","nameLocation":"55:5:0","nodeType":"EnumValue","src":"55:5:0"},
//         {
//           "fields": [
//             {
//               "constant": false,
//               "id": 4,
//               "mutability": "mutable",
//               "name": "",
//               "nameLocation": "-1:-1:-1",
//               "nodeType": "VariableDeclaration",
//               "scope": 38,
//               "src": "67:5:0",
//               "stateVariable": false,
//               "storageLocation": "default",
//               "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//               "typeName": {"id":3,"name":"uint8","nodeType":"ElementaryTypeName","src":"67:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//               "visibility": "internal"
//             },
//             {
//               "constant": false,
//               "id": 6,
//               "mutability": "mutable",
//               "name": "",
//               "nameLocation": "-1:-1:-1",
//               "nodeType": "VariableDeclaration",
//               "scope": 38,
//               "src": "74:4:0",
//               "stateVariable": false,
//               "storageLocation": "default",
//               "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//               "typeName": {"id":5,"name":"bool","nodeType":"ElementaryTypeName","src":"74:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}},
//               "visibility": "internal"
//             }
//           ],
//           "id": 8,
//           "name": "Line",
//           "nameLocation": "62:4:0",
//           "nodeType": "EnumValue",
//           "src": "62:4:0"
//         }
//       ],
//       "name": "Shape",
//       "nameLocation": "47:5:0",
//       "nodeType": "EnumDefinition",
//       "src": "42:39:0"
//     },
//     {
//       "body": {
//         "id": 36,
//         "nodeType": "Block",
//         "src": "132:121:0",
//         "statements": [
//           {
//             "arms": [
//               {
//                 "body": {
//                   "id": 27,
//                   "nodeType": "Block",
//                   "src": "190:16:0",
//                   "statements": [
//                     {
//                       "expression": {
//                         "id": 25,
//                         "name": "size",
//                         "nodeType": "Identifier",
//                         "overloadedDeclarations": [],
//                         "referencedDeclaration": 20,
//                         "src": "199:4:0",
//                         "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                       },
//                       "functionReturnParameters": 16,
//                       "id": 26,
//                       "nodeType": "Return",
//                       "src": "192:11:0"
//                     }
//                   ]
//                 },
//                 "id": 28,
//                 "nodeType": "MatchArm",
//                 "patterns": [
//                   {
//                     "enum": {"id":18,"name":"Shape","nameLocations":["167:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":9,"src":"167:5:0"},
//                     "fields": [
//                       {
//                         "declaration": {
//                           "constant": false,
//                           "id": 20,
//                           "mutability": "mutable",
//                           "name": "size",
//                           "nameLocation": "178:4:0",
//                           "nodeType": "VariableDeclaration",
//                           "scope": 28,
//                           "src": "178:4:0",
//                           "stateVariable": false,
//                           "storageLocation": "default",
//                           "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//                           "typeName": {"id":19,"nodeType":"ImpliedTypeName","src":"178:4:0","typeDescriptions":{}},
//                           "visibility": "internal"
//                         },
//                         "id": 21,
//                         "nodeType": "NamePattern",
//                         "src": "178:4:0",
//                         "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                       },
//                       {
//                         "id": 23,
//                         "literal": {
//                           "hexValue": "74727565",
//                           "id": 22,
//                           "isConstant": false,
//                           "isLValue": false,
//                           "isPure": true,
//                           "kind": "bool",
//                           "lValueRequested": false,
//                           "nodeType": "Literal",
//                           "src": "184:4:0",
//                           "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//                           "value": "true"
//                         },
//                         "nodeType": "LiteralPattern",
//                         "src": "184:4:0",
//                         "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//                       }
//                     ],
//                     "id": 24,
//                     "memberName": "Line",
//                     "nodeType": "VariantPattern",
//                     "src": "167:22:0",
//                     "typeDescriptions": {"typeIdentifier":"t_enum$_Shape_$9","typeString":"enum Shape"}
//                   }
//                 ],
//                 "src": "162:44:0"
//               },
//               {
//                 "body": {
//                   "id": 33,
//                   "nodeType": "Block",
//                   "src": "222:23:0",
//                   "statements": [
//                     {
//                       "expression": {
//                         "expression": {
//                           "hexValue": "32",
//                           "id": 30,
//                           "isConstant": false,
//                           "isLValue": false,
//                           "isPure": true,
//                           "kind": "number",
//                           "lValueRequested": false,
//                           "nodeType": "Literal",
//                           "src": "240:1:0",
//                           "typeDescriptions": {"typeIdentifier":"t_rational_2_by_1","typeString":"int_const 2"},
//                           "value": "2"
//                         },
//                         "id": 31,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": true,
//                         "lValueRequested": false,
//                         "nodeType": "ComptimeExpression",
//                         "src": "231:11:0",
//                         "typeDescriptions": {"typeIdentifier":"t_rational_2_by_1","typeString":"int_const 2"}
//                       },
//                       "functionReturnParameters": 16,
//                       "id": 32,
//                       "nodeType": "Return",
//                       "src": "224:18:0"
//                     }
//                   ]
//                 },
//                 "id": 34,
//                 "nodeType": "MatchArm",
//                 "patterns": [{"id":29,"nodeType":"WildcardPattern","src":"220:1:0","typeDescriptions":{}}],
//                 "src": "215:30:0"
//               }
//             ],
//             "id": 35,
//             "nodeType": "MatchStatement",
//             "src": "138:113:0",
//             "values": [
//               {
//                 "id": 17,
//                 "name": "shape",
//                 "nodeType": "Identifier",
//                 "overloadedDeclarations": [],
//                 "referencedDeclaration": 12,
//                 "src": "145:5:0",
//                 "typeDescriptions": {"typeIdentifier":"t_enum$_Shape_$9","typeString":"enum Shape"}
//               }
//             ]
//           }
//         ]
//       },
//       "id": 37,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "length",
//       "nameLocation": "91:6:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 13,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 12,
//             "mutability": "mutable",
//             "name": "shape",
//             "nameLocation": "104:5:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 37,
//             "src": "98:11:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_enum$_Shape_$9","typeString":"enum Shape"},
//             "typeName": {
//               "id": 11,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":10,"name":"Shape","nameLocations":["98:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":9,"src":"98:5:0"},
//               "referencedDeclaration": 9,
//               "src": "98:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_enum$_Shape_$9","typeString":"enum Shape"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "97:13:0"
//       },
//       "returnParameters": {
//         "id": 16,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 15,
//             "mutability": "mutable",
//             "name": "",
//             "nameLocation": "-1:-1:-1",
//             "nodeType": "VariableDeclaration",
//             "scope": 37,
//             "src": "125:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//             "typeName": {"id":14,"name":"uint8","nodeType":"ElementaryTypeName","src":"125:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "124:7:0"
//       },
//       "scope": 38,
//       "src": "82:171:0",
//       "stateMutability": "pure",
//       "virtual": false,
//       "visibility": "internal"
//     }
//   ],
//   "src": "16:238:0"
// }
