// outputs: ast
// SPDX-License-Identifier: MIT
pragma solidity ^0.8.29;
import "other" as Other;
import {Base, LIMIT as MOST} from "other";
type Price is uint128;
using {add as +} for Price global;
function add(Price, Price) pure returns (Price) {}
/// The stages of a sale.
enum Phase { Open }
struct Order { mapping(address owner => bytes[2]) notes; }
/// @param phase Where the sale is.
error Closed(Phase phase);
library Math { event Rounded(int8 indexed) anonymous; }
/// @title A vault
contract Vault is Base(MOST) layout at 8 {
    using Math for *;
    /// The fee.
    address payable public immutable override fee;
    function(bool) external view returns (string memory) hook;
    constructor() payable {}
    modifier locked() override(Base) { _; }
    function lock(Order storage) internal locked {}
    receive() external payable {}
    fallback() external {}
}
// file: other
uint8 constant LIMIT = 3;
abstract contract Base {
    constructor(uint8) {}
    modifier locked() virtual;
    function fee() external view virtual returns (address payable);
}
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "exportedSymbols": {"Base":[111],"Closed":[40],"MOST":[97],"Math":[45],"Order":[34],"Other":[2],"Phase":[27],"Price":[7],"Vault":[93],"add":[24]},
//   "id": 94,
//   "license": "MIT",
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {"id":1,"literals":["solidity","^","0.8",".29"],"nodeType":"PragmaDirective","src":"48:24:0"},
//     {
//       "absolutePath": "other",
//       "file": "other",
//       "id": 2,
//       "nameLocation": "91:5:0",
//       "nodeType": "ImportDirective",
//       "scope": 94,
//       "sourceUnit": 112,
//       "src": "73:24:0",
//       "symbolAliases": [],
//       "unitAlias": "Other"
//     },
//     {
//       "absolutePath": "other",
//       "file": "other",
//       "id": 5,
//       "nameLocation": "-1:-1:-1",
//       "nodeType": "ImportDirective",
//       "scope": 94,
//       "sourceUnit": 112,
//       "src": "98:42:0",
//       "symbolAliases": [
//         {
//           "foreign": {"id":3,"name":"Base","nodeType":"Identifier","overloadedDeclarations":[],"referencedDeclaration":111,"src":"106:4:0","typeDescriptions":{}},
//           "nameLocation": "-1:-1:-1"
//         },
//         {
//           "foreign": {"id":4,"name":"LIMIT","nodeType":"Identifier","overloadedDeclarations":[],"referencedDeclaration":97,"src":"112:5:0","typeDescriptions":{}},
//           "local": "MOST",
//           "nameLocation": "-1:-1:-1"
//         }
//       ],
//       "unitAlias": ""
//     },
//     {
//       "canonicalName": "Price",
//       "id": 7,
//       "name": "Price",
//       "nameLocation": "146:5:0",
//       "nodeType": "UserDefinedValueTypeDefinition",
//       "src": "141:22:0",
//       "underlyingType": {"id":6,"name":"uint128","nodeType":"ElementaryTypeName","src":"155:7:0","typeDescriptions":{"typeIdentifier":"t_uint128","typeString":"uint128"}}
//     },
//     {
//       "functionList": [{"definition":{"id":8,"name":"add","nameLocations":["171:3:0"],"nodeType":"IdentifierPath","referencedDeclaration":24,"src":"171:3:0"},"operator":"+"}],
//       "global": true,
//       "id": 11,
//       "nodeType": "UsingForDirective",
//       "src": "164:34:0",
//       "typeName": {
//         "id": 10,
//         "nodeType": "UserDefinedTypeName",
//         "pathNode": {"id":9,"name":"Price","nameLocations":["185:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":7,"src":"185:5:0"},
//         "referencedDeclaration": 7,
//         "src": "185:5:0",
//         "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$7","typeString":"Price"}
//       }
//     },
//     {
//       "body": {"id":23,"nodeType":"Block","src":"247:2:0","statements":[]},
//       "id": 24,
//       "implemented": true,
//       "kind": "freeFunction",
//       "modifiers": [],
//       "name": "add",
//       "nameLocation": "208:3:0",
//       "nodeType": "FunctionDefinition",
//       "parameters": {
//         "id": 18,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 14,
//             "mutability": "mutable",
//             "name": "",
//             "nameLocation": "-1:-1:-1",
//             "nodeType": "VariableDeclaration",
//             "scope": 24,
//             "src": "212:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$7","typeString":"Price"},
//             "typeName": {
//               "id": 13,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":12,"name":"Price","nameLocations":["212:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":7,"src":"212:5:0"},
//               "referencedDeclaration": 7,
//               "src": "212:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$7","typeString":"Price"}
//             },
//             "visibility": "internal"
//           },
//           {
//             "constant": false,
//             "id": 17,
//             "mutability": "mutable",
//             "name": "",
//             "nameLocation": "-1:-1:-1",
//             "nodeType": "VariableDeclaration",
//             "scope": 24,
//             "src": "219:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$7","typeString":"Price"},
//             "typeName": {
//               "id": 16,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":15,"name":"Price","nameLocations":["219:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":7,"src":"219:5:0"},
//               "referencedDeclaration": 7,
//               "src": "219:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$7","typeString":"Price"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "211:14:0"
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
//             "scope": 24,
//             "src": "240:5:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$7","typeString":"Price"},
//             "typeName": {
//               "id": 20,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":19,"name":"Price","nameLocations":["240:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":7,"src":"240:5:0"},
//               "referencedDeclaration": 7,
//               "src": "240:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_userDefinedValueType$_Price_$7","typeString":"Price"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "239:7:0"
//       },
//       "scope": 94,
//       "src": "199:50:0",
//       "stateMutability": "pure",
//       "virtual": false,
//       "visibility": "internal"
//     },
//     {
//       "canonicalName": "Phase",
//       "documentation": {"id":25,"nodeType":"StructuredDocumentation","src":"250:26:0","text":"The stages of a sale."},
//       "id": 27,
//       "members": [{"id":26,"name":"Open","nameLocation":"289:4:0","nodeType":"EnumValue","src":"289:4:0"}],
//       "name": "Phase",
//       "nameLocation": "281:5:0",
//       "nodeType": "EnumDefinition",
//       "src": "276:19:0"
//     },
//     {
//       "canonicalName": "Order",
//       "id": 34,
//       "members": [
//         {
//           "constant": false,
//           "id": 33,
//           "mutability": "mutable",
//           "name": "notes",
//           "nameLocation": "346:5:0",
//           "nodeType": "VariableDeclaration",
//           "scope": 34,
//           "src": "311:40:0",
//           "stateVariable": false,
//           "storageLocation": "default",
//           "typeDescriptions": {"typeIdentifier":"t_mapping$_t_address_$_t_array$_t_bytes_storage_$2_storage_$","typeString":"mapping(address => bytes[2])"},
//           "typeName": {
//             "id": 32,
//             "keyName": "owner",
//             "keyNameLocation": "327:5:0",
//             "keyType": {"id":28,"name":"address","nodeType":"ElementaryTypeName","src":"319:7:0","typeDescriptions":{"typeIdentifier":"t_address","typeString":"address"}},
//             "nodeType": "Mapping",
//             "src": "311:34:0",
//             "typeDescriptions": {"typeIdentifier":"t_mapping$_t_address_$_t_array$_t_bytes_storage_$2_storage_$","typeString":"mapping(address => bytes[2])"},
//             "valueName": "",
//             "valueNameLocation": "-1:-1:-1",
//             "valueType": {
//               "baseType": {"id":29,"name":"bytes","nodeType":"ElementaryTypeName","src":"336:5:0","typeDescriptions":{"typeIdentifier":"t_bytes_storage_ptr","typeString":"bytes"}},
//               "id": 31,
//               "length": {
//                 "hexValue": "32",
//                 "id": 30,
//                 "isConstant": false,
//                 "isLValue": false,
//                 "isPure": true,
//                 "kind": "number",
//                 "lValueRequested": false,
//                 "nodeType": "Literal",
//                 "src": "342:1:0",
//                 "typeDescriptions": {"typeIdentifier":"t_rational_2_by_1","typeString":"int_const 2"},
//                 "value": "2"
//               },
//               "nodeType": "ArrayTypeName",
//               "src": "336:8:0",
//               "typeDescriptions": {"typeIdentifier":"t_array$_t_bytes_storage_$2_storage_ptr","typeString":"bytes[2]"}
//             }
//           },
//           "visibility": "internal"
//         }
//       ],
//       "name": "Order",
//       "nameLocation": "303:5:0",
//       "nodeType": "StructDefinition",
//       "scope": 94,
//       "src": "296:58:0",
//       "visibility": "public"
//     },
//     {
//       "documentation": {"id":35,"nodeType":"StructuredDocumentation","src":"355:36:0","text":"@param phase Where the sale is."},
//       "errorSelector": "e0449c44",
//       "id": 40,
//       "name": "Closed",
//       "nameLocation": "397:6:0",
//       "nodeType": "ErrorDefinition",
//       "parameters": {
//         "id": 39,
//         "nodeType": "ParameterList",
//         "parameters": [
//           {
//             "constant": false,
//             "id": 38,
//             "mutability": "mutable",
//             "name": "phase",
//             "nameLocation": "410:5:0",
//             "nodeType": "VariableDeclaration",
//             "scope": 40,
//             "src": "404:11:0",
//             "stateVariable": false,
//             "storageLocation": "default",
//             "typeDescriptions": {"typeIdentifier":"t_enum$_Phase_$27","typeString":"enum Phase"},
//             "typeName": {
//               "id": 37,
//               "nodeType": "UserDefinedTypeName",
//               "pathNode": {"id":36,"name":"Phase","nameLocations":["404:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":27,"src":"404:5:0"},
//               "referencedDeclaration": 27,
//               "src": "404:5:0",
//               "typeDescriptions": {"typeIdentifier":"t_enum$_Phase_$27","typeString":"enum Phase"}
//             },
//             "visibility": "internal"
//           }
//         ],
//         "src": "403:13:0"
//       },
//       "src": "391:26:0"
//     },
//     {
//       "abstract": false,
//       "baseContracts": [],
//       "canonicalName": "Math",
//       "contractDependencies": [],
//       "contractKind": "library",
//       "fullyImplemented": true,
//       "id": 45,
//       "linearizedBaseContracts": [45],
//       "name": "Math",
//       "nameLocation": "426:4:0",
//       "nodeType": "ContractDefinition",
//       "nodes": [
//         {
//           "anonymous": true,
//           "eventSelector": "6476f281847f67bc96787db587d30c32094263fbf592c8cd921c8e417ec9bc00",
//           "id": 44,
//           "name": "Rounded",
//           "nameLocation": "439:7:0",
//           "nodeType": "EventDefinition",
//           "parameters": {
//             "id": 43,
//             "nodeType": "ParameterList",
//             "parameters": [
//               {
//                 "constant": false,
//                 "id": 42,
//                 "indexed": true,
//                 "mutability": "mutable",
//                 "name": "",
//                 "nameLocation": "-1:-1:-1",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 44,
//                 "src": "447:12:0",
//                 "stateVariable": false,
//                 "storageLocation": "default",
//                 "typeDescriptions": {"typeIdentifier":"t_int8","typeString":"int8"},
//                 "typeName": {"id":41,"name":"int8","nodeType":"ElementaryTypeName","src":"447:4:0","typeDescriptions":{"typeIdentifier":"t_int8","typeString":"int8"}},
//                 "visibility": "internal"
//               }
//             ],
//             "src": "446:14:0"
//           },
//           "src": "433:38:0"
//         }
//       ],
//       "scope": 94,
//       "src": "418:55:0",
//       "usedErrors": [],
//       "usedEvents": [44]
//     },
//     {
//       "abstract": false,
//       "baseContracts": [
//         {
//           "arguments": [
//             {
//               "id": 48,
//               "name": "MOST",
//               "nodeType": "Identifier",
//               "overloadedDeclarations": [],
//               "referencedDeclaration": 97,
//               "src": "516:4:0",
//               "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"}
//             }
//           ],
//           "baseName": {"id":47,"name":"Base","nameLocations":["511:4:0"],"nodeType":"IdentifierPath","referencedDeclaration":111,"src":"511:4:0"},
//           "id": 49,
//           "nodeType": "InheritanceSpecifier",
//           "src": "511:10:0"
//         }
//       ],
//       "canonicalName": "Vault",
//       "contractDependencies": [],
//       "contractKind": "contract",
//       "documentation": {"id":46,"nodeType":"StructuredDocumentation","src":"474:19:0","text":"@title A vault"},
//       "fullyImplemented": true,
//       "id": 93,
//       "linearizedBaseContracts": [93,111],
//       "name": "Vault",
//       "nameLocation": "502:5:0",
//       "nodeType": "ContractDefinition",
//       "nodes": [
//         {
//           "global": false,
//           "id": 53,
//           "libraryName": {"id":52,"name":"Math","nameLocations":["546:4:0"],"nodeType":"IdentifierPath","referencedDeclaration":45,"src":"546:4:0"},
//           "nodeType": "UsingForDirective",
//           "src": "540:17:0"
//         },
//         {
//           "baseFunctions": [110],
//           "constant": false,
//           "documentation": {"id":54,"nodeType":"StructuredDocumentation","src":"562:12:0","text":"The fee."},
//           "functionSelector": "ddca3f43",
//           "id": 57,
//           "mutability": "immutable",
//           "name": "fee",
//           "nameLocation": "621:3:0",
//           "nodeType": "VariableDeclaration",
//           "overrides": {"id":56,"nodeType":"OverrideSpecifier","overrides":[],"src":"612:8:0"},
//           "scope": 93,
//           "src": "579:45:0",
//           "stateVariable": true,
//           "storageLocation": "default",
//           "typeDescriptions": {"typeIdentifier":"t_address_payable","typeString":"address payable"},
//           "typeName": {
//             "id": 55,
//             "name": "address",
//             "nodeType": "ElementaryTypeName",
//             "src": "579:15:0",
//             "stateMutability": "payable",
//             "typeDescriptions": {"typeIdentifier":"t_address_payable","typeString":"address payable"}
//           },
//           "visibility": "public"
//         },
//         {
//           "constant": false,
//           "id": 65,
//           "mutability": "mutable",
//           "name": "hook",
//           "nameLocation": "683:4:0",
//           "nodeType": "VariableDeclaration",
//           "scope": 93,
//           "src": "630:57:0",
//           "stateVariable": true,
//           "storageLocation": "default",
//           "typeDescriptions": {"typeIdentifier":"t_function_external_view$_t_bool_$returns$_t_string_memory_ptr_$","typeString":"function (bool) view external returns (string)"},
//           "typeName": {
//             "id": 64,
//             "nodeType": "FunctionTypeName",
//             "parameterTypes": {
//               "id": 60,
//               "nodeType": "ParameterList",
//               "parameters": [
//                 {
//                   "constant": false,
//                   "id": 59,
//                   "mutability": "mutable",
//                   "name": "",
//                   "nameLocation": "-1:-1:-1",
//                   "nodeType": "VariableDeclaration",
//                   "scope": 64,
//                   "src": "639:4:0",
//                   "stateVariable": false,
//                   "storageLocation": "default",
//                   "typeDescriptions": {"typeIdentifier":"t_bool","typeString":"bool"},
//                   "typeName": {"id":58,"name":"bool","nodeType":"ElementaryTypeName","src":"639:4:0","typeDescriptions":{"typeIdentifier":"t_bool","typeString":"bool"}},
//                   "visibility": "internal"
//                 }
//               ],
//               "src": "638:6:0"
//             },
//             "returnParameterTypes": {
//               "id": 63,
//               "nodeType": "ParameterList",
//               "parameters": [
//                 {
//                   "constant": false,
//                   "id": 62,
//                   "mutability": "mutable",
//                   "name": "",
//                   "nameLocation": "-1:-1:-1",
//                   "nodeType": "VariableDeclaration",
//                   "scope": 64,
//                   "src": "668:13:0",
//                   "stateVariable": false,
//                   "storageLocation": "memory",
//                   "typeDescriptions": {"typeIdentifier":"t_string_memory_ptr","typeString":"string"},
//                   "typeName": {"id":61,"name":"string","nodeType":"ElementaryTypeName","src":"668:6:0","typeDescriptions":{"typeIdentifier":"t_string_storage_ptr","typeString":"string"}},
//                   "visibility": "internal"
//                 }
//               ],
//               "src": "667:15:0"
//             },
//             "src": "630:57:0",
//             "stateMutability": "view",
//             "typeDescriptions": {"typeIdentifier":"t_function_external_view$_t_bool_$returns$_t_string_memory_ptr_$","typeString":"function (bool) view external returns (string)"},
//             "visibility": "external"
//           },
//           "visibility": "internal"
//         },
//         {
//           "body": {"id":68,"nodeType":"Block","src":"715:2:0","statements":[]},
//           "id": 69,
//           "implemented": true,
//           "kind": "constructor",
//           "modifiers": [],
//           "name": "",
//           "nameLocation": "-1:-1:-1",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":66,"nodeType":"ParameterList","parameters":[],"src":"704:2:0"},
//           "returnParameters": {"id":67,"nodeType":"ParameterList","parameters":[],"src":"715:0:0"},
//           "scope": 93,
//           "src": "693:24:0",
//           "stateMutability": "payable",
//           "virtual": false,
//           "visibility": "public"
//         },
//         {
//           "baseModifiers": [105],
//           "body": {"id":74,"nodeType":"Block","src":"755:6:0","statements":[{"id":73,"nodeType":"PlaceholderStatement","src":"757:1:0"}]},
//           "id": 75,
//           "name": "locked",
//           "nameLocation": "731:6:0",
//           "nodeType": "ModifierDefinition",
//           "overrides": {
//             "id": 72,
//             "nodeType": "OverrideSpecifier",
//             "overrides": [{"id":71,"name":"Base","nameLocations":["749:4:0"],"nodeType":"IdentifierPath","referencedDeclaration":111,"src":"749:4:0"}],
//             "src": "740:14:0"
//           },
//           "parameters": {"id":70,"nodeType":"ParameterList","parameters":[],"src":"737:2:0"},
//           "src": "722:39:0",
//           "virtual": false,
//           "visibility": "internal"
//         },
//         {
//           "body": {"id":83,"nodeType":"Block","src":"811:2:0","statements":[]},
//           "id": 84,
//           "implemented": true,
//           "kind": "function",
//           "modifiers": [
//             {
//               "id": 81,
//               "kind": "modifierInvocation",
//               "modifierName": {"id":80,"name":"locked","nameLocations":["804:6:0"],"nodeType":"IdentifierPath","referencedDeclaration":75,"src":"804:6:0"},
//               "nodeType": "ModifierInvocation",
//               "src": "804:6:0"
//             }
//           ],
//           "name": "lock",
//           "nameLocation": "775:4:0",
//           "nodeType": "FunctionDefinition",
//           "parameters": {
//             "id": 79,
//             "nodeType": "ParameterList",
//             "parameters": [
//               {
//                 "constant": false,
//                 "id": 78,
//                 "mutability": "mutable",
//                 "name": "",
//                 "nameLocation": "-1:-1:-1",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 84,
//                 "src": "780:13:0",
//                 "stateVariable": false,
//                 "storageLocation": "storage",
//                 "typeDescriptions": {"typeIdentifier":"t_struct$_Order_$34_storage_ptr","typeString":"struct Order"},
//                 "typeName": {
//                   "id": 77,
//                   "nodeType": "UserDefinedTypeName",
//                   "pathNode": {"id":76,"name":"Order","nameLocations":["780:5:0"],"nodeType":"IdentifierPath","referencedDeclaration":34,"src":"780:5:0"},
//                   "referencedDeclaration": 34,
//                   "src": "780:5:0",
//                   "typeDescriptions": {"typeIdentifier":"t_struct$_Order_$34_storage_ptr","typeString":"struct Order"}
//                 },
//                 "visibility": "internal"
//               }
//             ],
//             "src": "779:15:0"
//           },
//           "returnParameters": {"id":82,"nodeType":"ParameterList","parameters":[],"src":"811:0:0"},
//           "scope": 93,
//           "src": "766:47:0",
//           "stateMutability": "nonpayable",
//           "virtual": false,
//           "visibility": "internal"
//         },
//         {
//           "body": {"id":87,"nodeType":"Block","src":"845:2:0","statements":[]},
//           "id": 88,
//           "implemented": true,
//           "kind": "receive",
//           "modifiers": [],
//           "name": "",
//           "nameLocation": "-1:-1:-1",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":85,"nodeType":"ParameterList","parameters":[],"src":"825:2:0"},
//           "returnParameters": {"id":86,"nodeType":"ParameterList","parameters":[],"src":"845:0:0"},
//           "scope": 93,
//           "src": "818:29:0",
//           "stateMutability": "payable",
//           "virtual": false,
//           "visibility": "external"
//         },
//         {
//           "body": {"id":91,"nodeType":"Block","src":"872:2:0","statements":[]},
//           "id": 92,
//           "implemented": true,
//           "kind": "fallback",
//           "modifiers": [],
//           "name": "",
//           "nameLocation": "-1:-1:-1",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":89,"nodeType":"ParameterList","parameters":[],"src":"860:2:0"},
//           "returnParameters": {"id":90,"nodeType":"ParameterList","parameters":[],"src":"872:0:0"},
//           "scope": 93,
//           "src": "852:22:0",
//           "stateMutability": "nonpayable",
//           "virtual": false,
//           "visibility": "external"
//         }
//       ],
//       "scope": 94,
//       "src": "493:383:0",
//       "storageLayout": {
//         "baseSlotExpression": {
//           "hexValue": "38",
//           "id": 50,
//           "isConstant": false,
//           "isLValue": false,
//           "isPure": true,
//           "kind": "number",
//           "lValueRequested": false,
//           "nodeType": "Literal",
//           "src": "532:1:0",
//           "typeDescriptions": {"typeIdentifier":"t_rational_8_by_1","typeString":"int_const 8"},
//           "value": "8"
//         },
//         "id": 51,
//         "nodeType": "StorageLayoutSpecifier",
//         "src": "522:11:0"
//       },
//       "usedErrors": [],
//       "usedEvents": []
//     }
//   ],
//   "src": "48:829:0"
// }
// other ast:
// {
//   "absolutePath": "other",
//   "exportedSymbols": {"Base":[111],"LIMIT":[97]},
//   "id": 112,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {
//       "constant": true,
//       "id": 97,
//       "mutability": "constant",
//       "name": "LIMIT",
//       "nameLocation": "15:5:1",
//       "nodeType": "VariableDeclaration",
//       "scope": 112,
//       "src": "0:24:1",
//       "stateVariable": false,
//       "storageLocation": "default",
//       "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//       "typeName": {"id":95,"name":"uint8","nodeType":"ElementaryTypeName","src":"0:5:1","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//       "value": {
//         "hexValue": "33",
//         "id": 96,
//         "isConstant": false,
//         "isLValue": false,
//         "isPure": true,
//         "kind": "number",
//         "lValueRequested": false,
//         "nodeType": "Literal",
//         "src": "23:1:1",
//         "typeDescriptions": {"typeIdentifier":"t_rational_3_by_1","typeString":"int_const 3"},
//         "value": "3"
//       },
//       "visibility": "internal"
//     },
//     {
//       "abstract": true,
//       "baseContracts": [],
//       "canonicalName": "Base",
//       "contractDependencies": [],
//       "contractKind": "contract",
//       "fullyImplemented": false,
//       "id": 111,
//       "linearizedBaseContracts": [111],
//       "name": "Base",
//       "nameLocation": "44:4:1",
//       "nodeType": "ContractDefinition",
//       "nodes": [
//         {
//           "body": {"id":102,"nodeType":"Block","src":"74:2:1","statements":[]},
//           "id": 103,
//           "implemented": true,
//           "kind": "constructor",
//           "modifiers": [],
//           "name": "",
//           "nameLocation": "-1:-1:-1",
//           "nodeType": "FunctionDefinition",
//           "parameters": {
//             "id": 100,
//             "nodeType": "ParameterList",
//             "parameters": [
//               {
//                 "constant": false,
//                 "id": 99,
//                 "mutability": "mutable",
//                 "name": "",
//                 "nameLocation": "-1:-1:-1",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 103,
//                 "src": "67:5:1",
//                 "stateVariable": false,
//                 "storageLocation": "default",
//                 "typeDescriptions": {"typeIdentifier":"t_uint8","typeString":"uint8"},
//                 "typeName": {"id":98,"name":"uint8","nodeType":"ElementaryTypeName","src":"67:5:1","typeDescriptions":{"typeIdentifier":"t_uint8","typeString":"uint8"}},
//                 "visibility": "internal"
//               }
//             ],
//             "src": "66:7:1"
//           },
//           "returnParameters": {"id":101,"nodeType":"ParameterList","parameters":[],"src":"74:0:1"},
//           "scope": 111,
//           "src": "55:21:1",
//           "stateMutability": "nonpayable",
//           "virtual": false,
//           "visibility": "internal"
//         },
//         {
//           "id": 105,
//           "name": "locked",
//           "nameLocation": "90:6:1",
//           "nodeType": "ModifierDefinition",
//           "parameters": {"id":104,"nodeType":"ParameterList","parameters":[],"src":"96:2:1"},
//           "src": "81:26:1",
//           "virtual": true,
//           "visibility": "internal"
//         },
//         {
//           "functionSelector": "ddca3f43",
//           "id": 110,
//           "implemented": false,
//           "kind": "function",
//           "modifiers": [],
//           "name": "fee",
//           "nameLocation": "121:3:1",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":106,"nodeType":"ParameterList","parameters":[],"src":"124:2:1"},
//           "returnParameters": {
//             "id": 109,
//             "nodeType": "ParameterList",
//             "parameters": [
//               {
//                 "constant": false,
//                 "id": 108,
//                 "mutability": "mutable",
//                 "name": "",
//                 "nameLocation": "-1:-1:-1",
//                 "nodeType": "VariableDeclaration",
//                 "scope": 110,
//                 "src": "158:15:1",
//                 "stateVariable": false,
//                 "storageLocation": "default",
//                 "typeDescriptions": {"typeIdentifier":"t_address_payable","typeString":"address payable"},
//                 "typeName": {
//                   "id": 107,
//                   "name": "address",
//                   "nodeType": "ElementaryTypeName",
//                   "src": "158:15:1",
//                   "stateMutability": "payable",
//                   "typeDescriptions": {"typeIdentifier":"t_address_payable","typeString":"address payable"}
//                 },
//                 "visibility": "internal"
//               }
//             ],
//             "src": "157:17:1"
//           },
//           "scope": 111,
//           "src": "112:63:1",
//           "stateMutability": "view",
//           "virtual": true,
//           "visibility": "external"
//         }
//       ],
//       "scope": 112,
//       "src": "26:151:1",
//       "usedErrors": [],
//       "usedEvents": []
//     }
//   ],
//   "src": "0:178:1"
// }
