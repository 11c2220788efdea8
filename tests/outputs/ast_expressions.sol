// outputs: ast
type Price is uint8;
using {negate as -} for Price global;
function negate(Price price) pure returns (Price) { return price; }
contract Vault {
    struct Order { bool open; }
    function run(bytes calldata data, uint8 size) external payable {
        size += bytes(data[1:]).length > 2 days ? size++ : [uint8(1)][0];
        -Price.wrap(type(uint8).max);
        Order({open: true});
        this.run{value: 0x1}(hex"ff", 1);
        new string(abi.encode(unicode"é").length);
    }
}
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "exportedSymbols": {"Price":[2],"Vault":[84],"negate":[18]},
//   "id": 85,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {
//       "canonicalName": "Price",
//       "id": 2,
//       "name": "Price",
//       "nameLocation": "21:5:0",
//       "nodeType": "UserDefinedValueTypeDefinition",
//       "src": "16:20:0",
//       "underlyingType": {"id":1,"name":"uint8","nodeType":"ElementaryTypeName","src":"30:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}}
//     },
//     {
//       "functionList": [{"definition":{"id":3,"name":"negate","nameLocations":["44:6:0"],"nodeType":"IdentifierPath","referencedDeclaration":18,"src":"44:6:0"},"operator":"-"}],
//       "global": true,
//       "id": 6,
//       "nodeType": "UsingForDirective",
//       "src": "37:37:0",
//       "typeName": {
//         "id": 5,
//         "nodeType": "UserDefinedTypeName",
//         "pathNode": {"id":4,"name":"Price","nameLocations":["61:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":2,"src":"61:5:0"},
//         "referencedDeclaration": 2,
//         "src": "61:5:0",
//         "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"}
//       }
//     },
//     {
//       "body": {
//         "id": 17,
//         "nodeType": "Block",
//         "src": "125:17:0",
//         "statements": [
//           {
//             "expression": {
//               "id": 15,
//               "name": "price",
//               "nodeType": "Identifier",
//               "overloadedDeclarations": [],
//               "referencedDeclaration": 9,
//               "src": "134:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"}
//             },
//             "functionReturnParameters": 14,
//             "id": 16,
//             "nodeType": "Return",
//             "src": "127:12:0"
//           }
//         ]
//       },
//       "id": 18,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "negate",
//       "nameLocation": "84:6:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 10,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 9,
//             "mutability": "mutable",
//             "name": "price",
//             "nameLocation": "97:5:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 18,
//             "src": "91:11:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"},
//             "typeName": {
//               "id": 8,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":7,"name":"Price","nameLocations":["91:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":2,"src":"91:5:0"},
//               "referencedDeclaration": 2,
//               "src": "91:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "90:13:0"
//       },
//       "returnParameters": {
//         "id": 14,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 13,
//             "mutability": "mutable",
//             "name": "",
//             "nameLocation": "-1:-1:-1",
//             "nodeType": "VariableDeclaration",
//             "scope": 18,
//             "src": "118:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"},
//             "typeName": {
//               "id": 12,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":11,"name":"Price","nameLocations":["118:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":2,"src":"118:5:0"},
//               "referencedDeclaration": 2,
//               "src": "118:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "117:7:0"
//       },
//       "scope": 85,
//       "src": "75:67:0",
//       "stateMutability": "pure",
//       "virtual": false,
//       "visibility": "internal"
//     },
//     {
//       "abstract": false,
//       "baseContracts": [],
//       "canonicalName": "Vault",
//       "contractDependencies": [],
//       "contractKind": "contract",
//       "fullyImplemented": true,
//       "id": 84,
//       "linearizedBaseContracts": [84],
//       "name": "Vault",
//       "nameLocation": "152:5:0",
//       "nodeType": "ContractDefinition",
//       "nodes": [
//         {
//           "canonicalName": "Vault.Order",
//           "id": 21,
//           "members": [
//             {
//               "constant": false,
//               "id": 20,
//               "mutability": "mutable",
//               "name": "open",
//               "nameLocation": "184:4:0",
//               "nodeType": "VariableDeclaration",
//               "scope": 21,
//               "src": "179:9:0",
//               "stateVariable": false,
//               "storageLocation": "default",
//               "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//               "typeName": {"id":19,"name":"bool","nodeType":"ElementaryTypeName","src":"179:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}},
//               "visibility": "internal"
//             }
//           ],
//           "name": "Order",
//           "nameLocation": "171:5:0",
//           "nodeType": "StructDefinition",
//           "scope": 84,
//           "src": "164:27:0",
//           "visibility": "public"
//         },
//         {
//           "body": {
//             "id": 82,
//             "nodeType": "Block",
//             "src": "259:242:0",
//             "statements": [
//               {
//                 "expression": {
//                   "id": 48,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": false,
//                   "lValueRequested": false,
//                   "leftHandSide": {
//                     "id": 28,
//                     "name": "size",
//                     "nodeType": "Identifier",
//                     "overloadedDeclarations": [],
//                     "referencedDeclaration": 25,
//                     "src": "269:4:0",
//                     "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                   },
//                   "nodeType": "Assignment",
//                   "operator": "+=",
//                   "rightHandSide": {
//                     "condition": {
//                       "commonType": {"typeIdentifier":"t_uint256","typeString":"uint256"},
//                       "id": 37,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": false,
//                       "lValueRequested": false,
//                       "leftExpression": {
//                         "expression": {
//                           "arguments": [
//                             {
//                               "baseExpression": {
//                                 "id": 31,
//                                 "name": "data",
//                                 "nodeType": "Identifier",
//                                 "overloadedDeclarations": [],
//                                 "referencedDeclaration": 23,
//                                 "src": "283:4:0",
//                                 "typeDescriptions": {"typeIdentifier":"t_bytes_calldata_ptr","typeString":"bytes calldata"}
//                               },
//                               "id": 33,
//                               "isConstant": false,
//                               "isLValue": false,
//                               "isPure": false,
//                               "lValueRequested": false,
//                               "nodeType": "IndexRangeAccess",
//                               "src": "283:8:0",
//                               "startExpression": {
//                                 "hexValue": "31",
//                                 "id": 32,
//                                 "isConstant": false,
//                                 "isLValue": false,
//                                 "isPure": true,
//                                 "kind": "number",
//                                 "lValueRequested": false,
//                                 "nodeType": "Literal",
//                                 "src": "288:1:0",
//                                 "typeDescriptions": {"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"},
//                                 "value": "1"
//                               },
//                               "typeDescriptions": {"typeIdentifier":"t_bytes_calldata_ptr_slice","typeString":"bytes calldata slice"}
//                             }
//                           ],
//                           "expression": {
//                             "argumentTypes": [{"typeIdentifier":"t_bytes_calldata_ptr_slice","typeString":"bytes calldata slice"}],
//                             "id": 30,
//                             "isConstant": false,
//                             "isLValue": false,
//                             "isPure": true,
//                             "lValueRequested": false,
//                             "nodeType": "ElementaryTypeNameExpression",
//                             "src": "277:5:0",
//                             "typeDescriptions": {"typeIdentifier":"t_type$_t_bytes_storage_ptr_$","typeString":"type(bytes storage pointer)"},
//                             "typeName": {"id":29,"name":"bytes","nodeType":"ElementaryTypeName","src":"277:5:0","typeDescriptions":{}}
//                           },
//                           "id": 34,
//                           "isConstant": false,
//                           "isLValue": false,
//                           "isPure": false,
//                           "kind": "typeConversion",
//                           "lValueRequested": false,
//                           "nameLocations": [],
//                           "names": [],
//                           "nodeType": "FunctionCall",
//                           "src": "277:15:0",
//                           "tryCall": false,
//                           "typeDescriptions": {"typeIdentifier":"t_bytes_calldata_ptr","typeString":"bytes calldata"}
//                         },
//                         "id": 35,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": false,
//                         "lValueRequested": false,
//                         "memberLocation": "293:6:0",
//                         "memberName": "length",
//                         "nodeType": "MemberAccess",
//                         "src": "277:22:0",
//                         "typeDescriptions": {"typeIdentifier":"t_uint256","typeString":"uint256"}
//                       },
//                       "nodeType": "BinaryOperation",
//                       "operator": ">",
//                       "rightExpression": {
//                         "hexValue": "32",
//                         "id": 36,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": true,
//                         "kind": "number",
//                         "lValueRequested": false,
//                         "nodeType": "Literal",
//                         "src": "302:6:0",
//                         "subdenomination": "days",
//                         "typeDescriptions": {"typeIdentifier":"t_rational_172800_by_1","typeString":"int_const 172800"},
//                         "value": "2"
//                       },
//                       "src": "277:31:0",
//                       "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"}
//                     },
//                     "falseExpression": {
//                       "baseExpression": {
//                         "components": [
//                           {
//                             "arguments": [
//                               {
//                                 "hexValue": "31",
//                                 "id": 42,
//                                 "isConstant": false,
//                                 "isLValue": false,
//                                 "isPure": true,
//                                 "kind": "number",
//                                 "lValueRequested": false,
//                                 "nodeType": "Literal",
//                                 "src": "327:1:0",
//                                 "typeDescriptions": {"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"},
//                                 "value": "1"
//                               }
//                             ],
//                             "expression": {
//                               "argumentTypes": [{"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"}],
//                               "id": 41,
//                               "isConstant": false,
//                               "isLValue": false,
//                               "isPure": true,
//                               "lValueRequested": false,
//                               "nodeType": "ElementaryTypeNameExpression",
//                               "src": "321:5:0",
//                               "typeDescriptions": {"typeIdentifier":"t_type$_t_uint8_$","typeString":"type(uint8)"},
//                               "typeName": {"id":40,"name":"uint8","nodeType":"ElementaryTypeName","src":"321:5:0","typeDescriptions":{}}
//                             },
//                             "id": 43,
//                             "isConstant": false,
//                             "isLValue": false,
//                             "isPure": true,
//                             "kind": "typeConversion",
//                             "lValueRequested": false,
//                             "nameLocations": [],
//                             "names": [],
//                             "nodeType": "FunctionCall",
//                             "src": "321:8:0",
//                             "tryCall": false,
//                             "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                           }
//                         ],
//                         "id": 44,
//                         "isConstant": false,
//                         "isInlineArray": true,
//                         "isLValue": false,
//                         "isPure": true,
//                         "lValueRequested": false,
//                         "nodeType": "TupleExpression",
//                         "src": "320:10:0",
//                         "typeDescriptions": {"typeIdentifier":"t_array$_t_uint8_$1_memory_ptr","typeString":"uint8[1] memory"}
//                       },
//                       "id": 46,
//                       "indexExpression": {
//                         "hexValue": "30",
//                         "id": 45,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": true,
//                         "kind": "number",
//                         "lValueRequested": false,
//                         "nodeType": "Literal",
//                         "src": "331:1:0",
//                         "typeDescriptions": {"typeIdentifier":"t_rational_0_by_1","typeString":"int_const 0"},
//                         "value": "0"
//                       },
//                       "isConstant": false,
//                       "isLValue": true,
//                       "isPure": true,
//                       "lValueRequested": false,
//                       "nodeType": "IndexAccess",
//                       "src": "320:13:0",
//                       "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                     },
//                     "id": 47,
//                     "isConstant": false,
//                     "isLValue": false,
//                     "isPure": false,
//                     "lValueRequested": false,
//                     "nodeType": "Conditional",
//                     "src": "277:56:0",
//                     "trueExpression": {
//                       "id": 39,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": false,
//                       "lValueRequested": false,
//                       "nodeType": "UnaryOperation",
//                       "operator": "++",
//                       "prefix": false,
//                       "src": "311:6:0",
//                       "subExpression": {
//                         "id": 38,
//                         "name": "size",
//                         "nodeType": "Identifier",
//                         "overloadedDeclarations": [],
//                         "referencedDeclaration": 25,
//                         "src": "311:4:0",
//                         "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                       },
//                       "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                     },
//                     "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                   },
//                   "src": "269:64:0",
//                   "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                 },
//                 "id": 49,
//                 "nodeType": "ExpressionStatement",
//                 "src": "269:64:0"
//               },
//               {
//                 "expression": {
//                   "function": 18,
//                   "id": 58,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": false,
//                   "lValueRequested": false,
//                   "nodeType": "UnaryOperation",
//                   "operator": "-",
//                   "prefix": true,
//                   "src": "343:28:0",
//                   "subExpression": {
//                     "arguments": [
//                       {
//                         "expression": {
//                           "arguments": [
//                             {
//                               "id": 54,
//                               "isConstant": false,
//                               "isLValue": false,
//                               "isPure": true,
//                               "lValueRequested": false,
//                               "nodeType": "ElementaryTypeNameExpression",
//                               "src": "360:5:0",
//                               "typeDescriptions": {"typeIdentifier":"t_type$_t_uint8_$","typeString":"type(uint8)"},
//                               "typeName": {"id":53,"name":"uint8","nodeType":"ElementaryTypeName","src":"360:5:0","typeDescriptions":{}}
//                             }
//                           ],
//                           "expression": {
//                             "argumentTypes": [{"typeIdentifier":"t_type$_t_uint8_$","typeString":"type(uint8)"}],
//                             "id": 52,
//                             "name": "type",
//                             "nodeType": "Identifier",
//                             "overloadedDeclarations": [],
//                             "referencedDeclaration": -27,
//                             "src": "355:4:0",
//                             "typeDescriptions": {"typeIdentifier":"t_function_metatype_pure$__$returns$__$","typeString":"function () pure"}
//                           },
//                           "id": 55,
//                           "isConstant": false,
//                           "isLValue": false,
//                           "isPure": true,
//                           "kind": "functionCall",
//                           "lValueRequested": false,
//                           "nameLocations": [],
//                           "names": [],
//                           "nodeType": "FunctionCall",
//                           "src": "355:11:0",
//                           "tryCall": false,
//                           "typeDescriptions": {"typeIdentifier":"t_magic_meta_type_t_uint8","typeString":"type(uint8)"}
//                         },
//                         "id": 56,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": true,
//                         "lValueRequested": false,
//                         "memberLocation": "367:3:0",
//                         "memberName": "max",
//                         "nodeType": "MemberAccess",
//                         "src": "355:15:0",
//                         "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//                       }
//                     ],
//                     "expression": {
//                       "argumentTypes": [{"typeIdentifier":"t_uint8","typeString":"uint8"}],
//                       "expression": {
//                         "id": 50,
//                         "name": "Price",
//                         "nodeType": "Identifier",
//                         "overloadedDeclarations": [],
//                         "referencedDeclaration": 2,
//                         "src": "344:5:0",
//                         "typeDescriptions": {"typeIdentifier":"t_type$_t_userDefinedValueType$_Price_$2_$","typeString":"type(Price)"}
//                       },
//                       "id": 51,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": true,
//                       "lValueRequested": false,
//                       "memberLocation": "350:4:0",
//                       "memberName": "wrap",
//                       "nodeType": "MemberAccess",
//                       "src": "344:10:0",
//                       "typeDescriptions": {"typeIdentifier":"t_function_wrap_pure$_t_uint8_$returns$_t_userDefinedValueType$_Price_$2_$","typeString":"function (uint8) pure returns (Price)"}
//                     },
//                     "id": 57,
//                     "isConstant": false,
//                     "isLValue": false,
//                     "isPure": true,
//                     "kind": "functionCall",
//                     "lValueRequested": false,
//                     "nameLocations": [],
//                     "names": [],
//                     "nodeType": "FunctionCall",
//                     "src": "344:27:0",
//                     "tryCall": false,
//                     "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"}
//                   },
//                   "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$2","typeString":"Price"}
//                 },
//                 "id": 59,
//                 "nodeType": "ExpressionStatement",
//                 "src": "343:28:0"
//               },
//               {
//                 "expression": {
//                   "arguments": [
//                     {
//                       "hexValue": "74727565",
//                       "id": 61,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": true,
//                       "kind": "bool",
//                       "lValueRequested": false,
//                       "nodeType": "Literal",
//                       "src": "394:4:0",
//                       "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//                       "value": "true"
//                     }
//                   ],
//                   "expression": {
//                     "argumentTypes": [{"typeIdentifier":"t_bool","typeString":"bool"}],
//                     "id": 60,
//                     "name": "Order",
//                     "nodeType": "Identifier",
//                     "overloadedDeclarations": [],
//                     "referencedDeclaration": 21,
//                     "src": "381:5:0",
//                     "typeDescriptions": {"typeIdentifier":"t_type$_t_struct$_Order_$21_storage_ptr_$","typeString":"type(struct Vault.Order storage pointer)"}
//                   },
//                   "id": 62,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": true,
//                   "kind": "structConstructorCall",
//                   "lValueRequested": false,
//                   "nameLocations": ["388:4:0"],
//                   "names": ["open"],
//                   "nodeType": "FunctionCall",
//                   "src": "381:19:0",
//                   "tryCall": false,
//                   "typeDescriptions": {"typeIdentifier":"t_struct$_Order_$21_memory_ptr","typeString":"struct Vault.Order memory"}
//                 },
//                 "id": 63,
//                 "nodeType": "ExpressionStatement",
//                 "src": "381:19:0"
//               },
//               {
//                 "expression": {
//                   "arguments": [
//                     {
//                       "hexValue": "ff",
//                       "id": 69,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": true,
//                       "kind": "hexString",
//                       "lValueRequested": false,
//                       "nodeType": "Literal",
//                       "src": "431:7:0",
//                       "typeDescriptions": {"typeIdentifier":"t_stringliteral_8b1a944cf13a9a1c08facb2c9e98623ef3254d2ddb48113885c3e8e97fec8db9","typeString":"literal_string hex\"ff\""}
//                     },
//                     {
//                       "hexValue": "31",
//                       "id": 70,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": true,
//                       "kind": "number",
//                       "lValueRequested": false,
//                       "nodeType": "Literal",
//                       "src": "440:1:0",
//                       "typeDescriptions": {"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"},
//                       "value": "1"
//                     }
//                   ],
//                   "expression": {
//                     "argumentTypes": [
//                       {"typeIdentifier":"t_stringliteral_8b1a944cf13a9a1c08facb2c9e98623ef3254d2ddb48113885c3e8e97fec8db9","typeString":"literal_string hex\"ff\""},
//                       {"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"}
//                     ],
//                     "expression": {
//                       "argumentTypes": [
//                         {"typeIdentifier":"t_stringliteral_8b1a944cf13a9a1c08facb2c9e98623ef3254d2ddb48113885c3e8e97fec8db9","typeString":"literal_string hex\"ff\""},
//                         {"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"}
//                       ],
//                       "expression": {
//                         "id": 64,
//                         "name": "this",
//                         "nodeType": "Identifier",
//                         "overloadedDeclarations": [],
//                         "referencedDeclaration": -28,
//                         "src": "410:4:0",
//                         "typeDescriptions": {"typeIdentifier":"t_contract$_Vault_$84","typeString":"contract Vault"}
//                       },
//                       "id": 66,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": false,
//                       "lValueRequested": false,
//                       "memberLocation": "415:3:0",
//                       "memberName": "run",
//                       "nodeType": "MemberAccess",
//                       "referencedDeclaration": 83,
//                       "src": "410:8:0",
//                       "typeDescriptions": {"typeIdentifier":"t_function_external_payable$_t_bytes_memory_ptr_$_t_uint8_$returns$__$","typeString":"function (bytes memory,uint8) payable external"}
//                     },
//                     "id": 68,
//                     "isConstant": false,
//                     "isLValue": false,
//                     "isPure": false,
//                     "lValueRequested": false,
//                     "names": ["value"],
//                     "nodeType": "FunctionCallOptions",
//                     "options": [
//                       {
//                         "hexValue": "307831",
//                         "id": 67,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": true,
//                         "kind": "number",
//                         "lValueRequested": false,
//                         "nodeType": "Literal",
//                         "src": "426:3:0",
//                         "typeDescriptions": {"typeIdentifier":"t_rational_1_by_1","typeString":"int_const 1"},
//                         "value": "0x1"
//                       }
//                     ],
//                     "src": "410:20:0",
//                     "typeDescriptions": {"typeIdentifier":"t_function_external_payable$_t_bytes_memory_ptr_$_t_uint8_$returns$__$value","typeString":"function (bytes memory,uint8) payable external"}
//                   },
//                   "id": 71,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": false,
//                   "kind": "functionCall",
//                   "lValueRequested": false,
//                   "nameLocations": [],
//                   "names": [],
//                   "nodeType": "FunctionCall",
//                   "src": "410:32:0",
//                   "tryCall": false,
//                   "typeDescriptions": {"typeIdentifier":"t_tuple$__$","typeString":"tuple()"}
//                 },
//                 "id": 72,
//                 "nodeType": "ExpressionStatement",
//                 "src": "410:32:0"
//               },
//               {
//                 "expression": {
//                   "arguments": [
//                     {
//                       "expression": {
//                         "arguments": [
//                           {
//                             "hexValue": "c3a9",
//                             "id": 77,
//                             "isConstant": false,
//                             "isLValue": false,
//                             "isPure": true,
//                             "kind": "unicodeString",
//                             "lValueRequested": false,
//                             "nodeType": "Literal",
//                             "src": "474:11:0",
//                             "typeDescriptions": {"typeIdentifier":"t_stringliteral_e9076b2429006c3cfc23780a3ab7db373ff2200f3ee9a6c58ef84bd1c9118372","typeString":"literal_string hex\"c3a9\""},
//                             "value": "é"
//                           }
//                         ],
//                         "expression": {
//                           "argumentTypes": [{"typeIdentifier":"t_stringliteral_e9076b2429006c3cfc23780a3ab7db373ff2200f3ee9a6c58ef84bd1c9118372","typeString":"literal_string hex\"c3a9\""}],
//                           "expression": {
//                             "id": 75,
//                             "name": "abi",
//                             "nodeType": "Identifier",
//                             "overloadedDeclarations": [],
//                             "referencedDeclaration": -1,
//                             "src": "463:3:0",
//                             "typeDescriptions": {"typeIdentifier":"t_magic_abi","typeString":"abi"}
//                           },
//                           "id": 76,
//                           "isConstant": false,
//                           "isLValue": false,
//                           "isPure": true,
//                           "lValueRequested": false,
//                           "memberLocation": "467:6:0",
//                           "memberName": "encode",
//                           "nodeType": "MemberAccess",
//                           "src": "463:10:0",
//                           "typeDescriptions": {"typeIdentifier":"t_function_abiencode_pure$__$returns$_t_bytes_memory_ptr_$","typeString":"function () pure returns (bytes memory)"}
//                         },
//                         "id": 78,
//                         "isConstant": false,
//                         "isLValue": false,
//                         "isPure": true,
//                         "kind": "functionCall",
//                         "lValueRequested": false,
//                         "nameLocations": [],
//                         "names": [],
//                         "nodeType": "FunctionCall",
//                         "src": "463:23:0",
//                         "tryCall": false,
//                         "typeDescriptions": {"typeIdentifier":"t_bytes_memory_ptr","typeString":"bytes memory"}
//                       },
//                       "id": 79,
//                       "isConstant": false,
//                       "isLValue": false,
//                       "isPure": false,
//                       "lValueRequested": false,
//                       "memberLocation": "487:6:0",
//                       "memberName": "length",
//                       "nodeType": "MemberAccess",
//                       "src": "463:30:0",
//                       "typeDescriptions": {"typeIdentifier":"t_uint256","typeString":"uint256"}
//                     }
//                   ],
//                   "expression": {
//                     "argumentTypes": [{"typeIdentifier":"t_uint256","typeString":"uint256"}],
//                     "id": 74,
//                     "isConstant": false,
//                     "isLValue": false,
//                     "isPure": true,
//                     "lValueRequested": false,
//                     "nodeType": "NewExpression",
//                     "src": "452:10:0",
//                     "typeDescriptions": {"typeIdentifier":"t_function_objectcreation_pure$_t_uint256_$returns$_t_string_memory_ptr_$","typeString":"function (uint256) pure returns (string memory)"},
//                     "typeName": {"id":73,"name":"string","nodeType":"ElementaryTypeName","src":"456:6:0","typeDescriptions":{"typeIdentifier":"t_string_storage_ptr","typeString":"string"}}
//                   },
//                   "id": 80,
//                   "isConstant": false,
//                   "isLValue": false,
//                   "isPure": false,
//                   "kind": "functionCall",
//                   "lValueRequested": false,
//                   "nameLocations": [],
//                   "names": [],
//                   "nodeType": "FunctionCall",
//                   "src": "452:42:0",
//                   "tryCall": false,
//                   "typeDescriptions": {"typeIdentifier":"t_string_memory_ptr","typeString":"string memory"}
//                 },
//                 "id": 81,
//                 "nodeType": "ExpressionStatement",
//                 "src": "452:42:0"
//               }
//             ]
//           },
//           "functionSelector": "94b4fba9",
//           "id": 83,
//           "implemented": true,
//           "kind": "function",
//           "modifiers": [],
//           "name": "run",
//           "nameLocation": "205:3:0",
//           "nodeType": "FunctionDefinition",
//           "parameters": {
//             "id": 26,
//             "nodeType": "ParameterList",
//             "parameters": [
//               {
//                 "constant": false,
//                 "id": 23,
//                 "mutability": "mutable",
//                 "name": "data",
//                 "nameLocation": "224:4:0",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 83,
//                 "src": "209:19:0",
//                 "stateVariable": false,
//                 "storageLocation": "calldata",
//                 "typeDescriptions": {"typeIdentifier":"t_bytes_calldata_ptr","typeString":"bytes"},
//                 "typeName": {"id":22,"name":"bytes","nodeType":"ElementaryTypeName","src":"209:5:0","typeDescriptions":{"typeIdentifier":"t_bytes_storage_ptr","typeString":"bytes"}},
//                 "visibility": "internal"
//               },
//               {
//                 "constant": false,
//                 "id": 25,
//                 "mutability": "mutable",
//                 "name": "size",
//                 "nameLocation": "236:4:0",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 83,
//                 "src": "230:10:0",
//                 "stateVariable": false,
//                 "storageLocation": "default",
//                 "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//                 "typeName": {"id":24,"name":"uint8","nodeType":"ElementaryTypeName","src":"230:5:0","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//                 "visibility": "internal"
//               }
//             ],
//             "src": "208:33:0"
//           },
//           "returnParameters": {"id":27,"nodeType":"ParameterList","parameters":[],"src":"259:0:0"},
//           "scope": 84,
//           "src": "196:305:0",
//           "stateMutability": "payable",
//           "virtual": false,
//           "visibility": "external"
//         }
//       ],
//       "scope": 85,
//       "src": "143:360:0",
//       "usedErrors": [],
//       "usedEvents": []
//     }
//   ],
//   "src": "16:488:0"
// }
