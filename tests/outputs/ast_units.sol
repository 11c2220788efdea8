// outputs: ast
// settings: {"stopAfter": "parsing"}
uint256 constant UNITS = [1 wei, 1 gwei, 1 ether, 1 seconds, 1 minutes, 1 hours, 1 days, 1 weeks, 1 years];
uint256 constant OPERATORS = [-a, !a, ~a, --a, a--];
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "id": 26,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {
//       "constant": true,
//       "id": 12,
//       "mutability": "constant",
//       "name": "UNITS",
//       "nameLocation": "71:5:0",
//       "nodeType": "VariableDeclaration",
//       "src": "54:106:0",
//       "stateVariable": false,
//       "storageLocation": "default",
//       "typeDescriptions": {},
//       "typeName": {"id":1,"name":"uint256","nodeType":"ElementaryTypeName","src":"54:7:0","typeDescriptions":{}},
//       "value": {
//         "components": [
//           {"hexValue":"31","id":2,"kind":"number","nodeType":"Literal","src":"80:5:0","subdenomination":"wei","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":3,"kind":"number","nodeType":"Literal","src":"87:6:0","subdenomination":"gwei","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":4,"kind":"number","nodeType":"Literal","src":"95:7:0","subdenomination":"ether","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":5,"kind":"number","nodeType":"Literal","src":"104:9:0","subdenomination":"seconds","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":6,"kind":"number","nodeType":"Literal","src":"115:9:0","subdenomination":"minutes","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":7,"kind":"number","nodeType":"Literal","src":"126:7:0","subdenomination":"hours","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":8,"kind":"number","nodeType":"Literal","src":"135:6:0","subdenomination":"days","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":9,"kind":"number","nodeType":"Literal","src":"143:7:0","subdenomination":"weeks","typeDescriptions":{},"value":"1"},
//           {"hexValue":"31","id":10,"kind":"number","nodeType":"Literal","src":"152:7:0","subdenomination":"years","typeDescriptions":{},"value":"1"}
//         ],
//         "id": 11,
//         "isInlineArray": true,
//         "nodeType": "TupleExpression",
//         "src": "79:81:0",
//         "typeDescriptions": {}
//       },
//       "visibility": "internal"
//     },
//     {
//       "constant": true,
//       "id": 25,
//       "mutability": "constant",
//       "name": "OPERATORS",
//       "nameLocation": "179:9:0",
//       "nodeType": "VariableDeclaration",
//       "src": "162:51:0",
//       "stateVariable": false,
//       "storageLocation": "default",
//       "typeDescriptions": {},
//       "typeName": {"id":13,"name":"uint256","nodeType":"ElementaryTypeName","src":"162:7:0","typeDescriptions":{}},
//       "value": {
//         "components": [
//           {
//             "id": 15,
//             "nodeType": "UnaryOperation",
//             "operator": "-",
//             "prefix": true,
//             "src": "192:2:0",
//             "subExpression": {"id":14,"name":"a","nodeType":"Identifier","overloadedDeclarations":[],"src":"193:1:0","typeDescriptions":{}},
//             "typeDescriptions": {}
//           },
//           {
//             "id": 17,
//             "nodeType": "UnaryOperation",
//             "operator": "!",
//             "prefix": true,
//             "src": "196:2:0",
//             "subExpression": {"id":16,"name":"a","nodeType":"Identifier","overloadedDeclarations":[],"src":"197:1:0","typeDescriptions":{}},
//             "typeDescriptions": {}
//           },
//           {
//             "id": 19,
//             "nodeType": "UnaryOperation",
//             "operator": "~",
//             "prefix": true,
//             "src": "200:2:0",
//             "subExpression": {"id":18,"name":"a","nodeType":"Identifier","overloadedDeclarations":[],"src":"201:1:0","typeDescriptions":{}},
//             "typeDescriptions": {}
//           },
//           {
//             "id": 21,
//             "nodeType": "UnaryOperation",
//             "operator": "--",
//             "prefix": true,
//             "src": "204:3:0",
//             "subExpression": {"id":20,"name":"a","nodeType":"Identifier","overloadedDeclarations":[],"src":"206:1:0","typeDescriptions":{}},
//             "typeDescriptions": {}
//           },
//           {
//             "id": 23,
//             "nodeType": "UnaryOperation",
//             "operator": "--",
//             "prefix": false,
//             "src": "209:3:0",
//             "subExpression": {"id":22,"name":"a","nodeType":"Identifier","overloadedDeclarations":[],"src":"209:1:0","typeDescriptions":{}},
//             "typeDescriptions": {}
//           }
//         ],
//         "id": 24,
//         "isInlineArray": true,
//         "nodeType": "TupleExpression",
//         "src": "191:22:0",
//         "typeDescriptions": {}
//       },
//       "visibility": "internal"
//     }
//   ],
//   "src": "54:161:0"
// }
