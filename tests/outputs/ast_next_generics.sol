// outputs: ast
pragma experimental next;
struct Box<T> { T item; }
trait Size<T> { function size() pure returns (uint8); }
impl Size<Box<bool> memory> { function size() pure returns (uint8) { return 1; } }
function sizeOf<T>() pure returns (uint8) where T: Size { return Size<T>.size(); }
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "exportedSymbols": {"Box":[6],"Size":[13],"sizeOf":[42]},
//   "id": 43,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {"id":1,"literals":["experimental","next"],"nodeType":"PragmaDirective","src":"16:25:0"},
//     {
//       "bounds": [],
//       "canonicalName": "Box",
//       "id": 6,
//       "members": [
//         {
//           "constant": false,
//           "id": 5,
//           "mutability": "mutable",
//           "name": "item",
//           "nameLocation": "60:4:0",
//           "nodeType": "VariableDeclaration",
//           "scope": 6,
//           "src": "58:6:0",
//           "stateVariable": false,
//           "storageLocation": "default",
//           "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$2","typeString":"T"},
//           "typeName": {
//             "id": 4,
//             "nodeType": "UserDefinedTypeName",
//             "pathNode": {"id":3,"name":"T","nameLocations":["58:1:0"],"nodeType":"IdentifierPath","referencedDeclaration":2,"src":"58:1:0"},
//             "referencedDeclaration": 2,
//             "src": "58:1:0",
//             "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$2","typeString":"T"}
//           },
//           "visibility": "internal"
//         }
//       ],
//       "name": "Box",
//       "nameLocation": "49:3:0",
//       "nodeType": "StructDefinition",
//       "scope": 43,
//       "src": "42:25:0",
//       "typeParameters": [{"id":2,"name":"T","nameLocation":"53:1:0","nodeType":"TypeParameter","src":"53:1:0"}],
//       "visibility": "public"
//     },
//     {
//       "bounds": [],
//       "id": 13,
//       "name": "Size",
//       "nameLocation": "74:4:0",
//       "nodeType": "TraitDefinition",
//       "nodes": [
//         {
//           "id": 12,
//           "implemented": false,
//           "kind": "freeFunction",
//           "modifiers": [],
//           "name": "size",
//           "nameLocation": "93:4:0",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":8,"nodeType":"ParameterList","parameters":[],"src":"97:2:0"},
//           "returnParameters": {
//             "id": 11,
//             "nodeType": "ParameterList",
//             "parameters": [
//               {
//                 "constant": false,
//                 "id": 10,
//                 "mutability": "mutable",
//                 "name": "",
//                 "nameLocation": "-1:-1:-1",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 12,
//                 "src": "114:5:0",
//                 "stateVariable": false,
//                 "storageLocation": "default",
//                 "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//                 "typeName": {"id":9,"name":"uint8","nodeType":"ElementaryTypeName","src":"114:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//                 "visibility": "internal"
//               }
//             ],
//             "src": "113:7:0"
//           },
//           "scope": 43,
//           "src": "84:37:0",
//           "stateMutability": "pure",
//           "virtual": false,
//           "visibility": "internal"
//         }
//       ],
//       "src": "68:55:0",
//       "typeParameters": [{"id":7,"name":"T","nameLocation":"79:1:0","nodeType":"TypeParameter","src":"79:1:0"}]
//     },
//     {
//       "id": 27,
//       "nodeType": "ImplDefinition",
//       "nodes": [
//         {
//           "body": {
//             "id": 25,
//             "nodeType": "Block",
//             "src": "191:13:0",
//             "statements": [
//               {
//                 "expression": {
//                   "hexValue": "31",
//                   "id": 23,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": true,
//                   "kind": "number",
//                   "lValueRequested": false,
//                   "nodeType": "Literal",
//                   "src": "200:1:0",
//                   "typeDescriptions": {"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"},
//                   "value": "1"
//                 },
//                 "functionReturnParameters": 22,
//                 "id": 24,
//                 "nodeType": "Return",
//                 "src": "193:8:0"
//               }
//             ]
//           },
//           "id": 26,
//           "implemented": true,
//           "kind": "freeFunction",
//           "modifiers": [],
//           "name": "size",
//           "nameLocation": "163:4:0",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":19,"nodeType":"ParameterList","parameters":[],"src":"167:2:0"},
//           "returnParameters": {
//             "id": 22,
//             "nodeType": "ParameterList",
//             "parameters": [
//               {
//                 "constant": false,
//                 "id": 21,
//                 "mutability": "mutable",
//                 "name": "",
//                 "nameLocation": "-1:-1:-1",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 26,
//                 "src": "184:5:0",
//                 "stateVariable": false,
//                 "storageLocation": "default",
//                 "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//                 "typeName": {"id":20,"name":"uint8","nodeType":"ElementaryTypeName","src":"184:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//                 "visibility": "internal"
//               }
//             ],
//             "src": "183:7:0"
//           },
//           "scope": 43,
//           "src": "154:50:0",
//           "stateMutability": "pure",
//           "virtual": false,
//           "visibility": "internal"
//         }
//       ],
//       "src": "124:82:0",
//       "trait": {"id":14,"name":"Size","nameLocations":["129:4:0"],"nodeType":"IdentifierPath","referencedDeclaration":13,"src":"129:4:0"},
//       "typeName": {
//         "baseType": {
//           "id": 17,
//           "nodeType": "UserDefinedTypeName",
//           "pathNode": {"id":15,"name":"Box","nameLocations":["134:3:0"],"nodeType":"IdentifierPath","referencedDeclaration":6,"src":"134:3:0"},
//           "referencedDeclaration": 6,
//           "src": "134:9:0",
//           "typeArguments": [{"id":16,"name":"bool","nodeType":"ElementaryTypeName","src":"138:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}}],
//           "typeDescriptions": {"typeIdentifier":"t_struct$_Box_$6_of$_t_bool_$_storage_ptr","typeString":"struct Box<bool>"}
//         },
//         "id": 18,
//         "nodeType": "LocatedTypeName",
//         "src": "134:16:0",
//         "storageLocation": "memory",
//         "typeDescriptions": {"typeIdentifier":"t_pointer$_t_struct$_Box_$6_of$_t_bool_$_memory_ptr_$","typeString":"struct Box<bool> memory"}
//       }
//     },
//     {
//       "body": {
//         "id": 41,
//         "nodeType": "Block",
//         "src": "263:26:0",
//         "statements": [
//           {
//             "expression": {
//               "arguments": [],
//               "expression": {
//                 "argumentTypes": [],
//                 "expression": {
//                   "expression": {
//                     "id": 34,
//                     "name": "Size",
//                     "nodeType": "Identifier",
//                     "overloadedDeclarations": [],
//                     "referencedDeclaration": 13,
//                     "src": "272:4:0",
//                     "typeDescriptions": {"typeIdentifier":"t_type$_t_trait_Size_$","typeString":"type(trait Size)"}
//                   },
//                   "id": 37,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": true,
//                   "lValueRequested": false,
//                   "nodeType": "GenericInstance",
//                   "src": "272:7:0",
//                   "typeArguments": [
//                     {
//                       "id": 36,
//                       "nodeType": "UserDefinedTypeName",
//                       "pathNode": {"id":35,"name":"T","nameLocations":["277:1:0"],"nodeType":"IdentifierPath","referencedDeclaration":28,"src":"277:1:0"},
//                       "referencedDeclaration": 28,
//                       "src": "277:1:0",
//                       "typeDescriptions": {"typeIdentifier":"t_typeParameter$_T_$28","typeString":"T"}
//                     }
//                   ],
//                   "typeDescriptions": {"typeIdentifier":"t_type$_t_trait_Size_$","typeString":"type(trait Size)"}
//                 },
//                 "id": 38,
//                 "isConstant": false,
//                 "isLValue": false,
//                 "isPure": false,
//                 "lValueRequested": false,
//                 "memberLocation": "280:4:0",
//                 "memberName": "size",
//                 "nodeType": "MemberAccess",
//                 "referencedDeclaration": 12,
//                 "src": "272:12:0",
//                 "typeDescriptions": {"typeIdentifier":"t_function_internal_pure$__$returns$_t_uint8_$","typeString":"function () pure returns (uint8)"}
//               },
//               "id": 39,
//               "isConstant": false,
//               "isLValue": false,
//               "isPure": false,
//               "kind": "functionCall",
//               "lValueRequested": false,
//               "nameLocations": [],
//               "names": [],
//               "nodeType": "FunctionCall",
//               "src": "272:14:0",
//               "tryCall": false,
//               "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//             },
//             "functionReturnParameters": 32,
//             "id": 40,
//             "nodeType": "Return",
//             "src": "265:21:0"
//           }
//         ]
//       },
//       "bounds": [{"parameter":"T","trait":{"id":33,"name":"Size","nameLocations":["258:4:0"],"nodeType":"IdentifierPath","referencedDeclaration":13,"src":"258:4:0"}}],
//       "id": 42,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "sizeOf",
//       "nameLocation": "216:6:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {"id":29,"nodeType":"ParameterList","parameters":[],"src":"225:2:0"},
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
//             "scope": 42,
//             "src": "242:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//             "typeName": {"id":30,"name":"uint8","nodeType":"ElementaryTypeName","src":"242:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//             "visibility": "internal"
//           }
//         ],
//         "src": "241:7:0"
//       },
//       "scope": 43,
//       "src": "207:82:0",
//       "stateMutability": "pure",
//       "typeParameters": [{"id":28,"name":"T","nameLocation":"223:1:0","nodeType":"TypeParameter","src":"223:1:0"}],
//       "virtual": false,
//       "visibility": "internal"
//     }
//   ],
//   "src": "16:274:0"
// }
