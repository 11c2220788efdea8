// outputs: ast
// settings: {"stopAfter": "parsing"}
import {A as B} from "other";
abstract contract C {
    function g() internal m { assembly { pop(x) } return; }
    function f() private { throw; }
    constructor() {}
}
// file: other
// ----
// main ast:
// {
//   "absolutePath": "main",
//   "id": 21,
//   "nodeType": "SourceUnit",
//   "nodes": [
//     {
//       "absolutePath": "other",
//       "file": "other",
//       "id": 2,
//       "nameLocation": "-1:-1:-1",
//       "nodeType": "ImportDirective",
//       "src": "54:29:0",
//       "symbolAliases": [{"foreign":{"id":1,"name":"A","nodeType":"Identifier","overloadedDeclarations":[],"src":"62:1:0","typeDescriptions":{}},"local":"B","nameLocation":"-1:-1:-1"}],
//       "unitAlias": ""
//     },
//     {
//       "abstract": true,
//       "baseContracts": [],
//       "contractDependencies": [],
//       "contractKind": "contract",
//       "id": 20,
//       "name": "C",
//       "nameLocation": "102:1:0",
//       "nodeType": "ContractDefinition",
//       "nodes": [
//         {
//           "body": {
//             "id": 9,
//             "nodeType": "Block",
//             "src": "134:31:0",
//             "statements": [
//               {
//                 "AST": {
//                   "nativeSrc": "145:10:0",
//                   "nodeType": "YulBlock",
//                   "src": "145:10:0",
//                   "statements": [
//                     {
//                       "expression": {
//                         "arguments": [{"name":"x","nativeSrc":"151:1:0","nodeType":"YulIdentifier","src":"151:1:0"}],
//                         "functionName": {"name":"pop","nativeSrc":"147:3:0","nodeType":"YulIdentifier","src":"147:3:0"},
//                         "nativeSrc": "147:6:0",
//                         "nodeType": "YulFunctionCall",
//                         "src": "147:6:0"
//                       },
//                       "nativeSrc": "147:6:0",
//                       "nodeType": "YulExpressionStatement",
//                       "src": "147:6:0"
//                     }
//                   ]
//                 },
//                 "evmVersion": "osaka",
//                 "externalReferences": [],
//                 "id": 7,
//                 "nodeType": "InlineAssembly",
//                 "src": "136:19:0"
//               },
//               {"id":8,"nodeType":"Return","src":"156:7:0"}
//             ]
//           },
//           "id": 10,
//           "implemented": true,
//           "kind": "function",
//           "modifiers": [
//             {
//               "id": 5,
//               "modifierName": {"id":4,"name":"m","nameLocations":["132:1:0"],"nodeType":"IdentifierPath","src":"132:1:0"},
//               "nodeType": "ModifierInvocation",
//               "src": "132:1:0"
//             }
//           ],
//           "name": "g",
//           "nameLocation": "119:1:0",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":3,"nodeType":"ParameterList","parameters":[],"src":"120:2:0"},
//           "returnParameters": {"id":6,"nodeType":"ParameterList","parameters":[],"src":"134:0:0"},
//           "src": "110:55:0",
//           "stateMutability": "nonpayable",
//           "virtual": false,
//           "visibility": "internal"
//         },
//         {
//           "body": {"id":14,"nodeType":"Block","src":"191:10:0","statements":[{"id":13,"nodeType":"Throw","src":"193:5:0"}]},
//           "id": 15,
//           "implemented": true,
//           "kind": "function",
//           "modifiers": [],
//           "name": "f",
//           "nameLocation": "179:1:0",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":11,"nodeType":"ParameterList","parameters":[],"src":"180:2:0"},
//           "returnParameters": {"id":12,"nodeType":"ParameterList","parameters":[],"src":"191:0:0"},
//           "src": "170:31:0",
//           "stateMutability": "nonpayable",
//           "virtual": false,
//           "visibility": "private"
//         },
//         {
//           "body": {"id":18,"nodeType":"Block","src":"220:2:0","statements":[]},
//           "id": 19,
//           "implemented": true,
//           "kind": "constructor",
//           "modifiers": [],
//           "name": "",
//           "nameLocation": "-1:-1:-1",
//           "nodeType": "FunctionDefinition",
//           "parameters": {"id":16,"nodeType":"ParameterList","parameters":[],"src":"217:2:0"},
//           "returnParameters": {"id":17,"nodeType":"ParameterList","parameters":[],"src":"220:0:0"},
//           "src": "206:16:0",
//           "stateMutability": "nonpayable",
//           "virtual": false
//         }
//       ],
//       "src": "84:140:0",
//       "usedErrors": [],
//       "usedEvents": []
//     }
//   ],
//   "src": "54:171:0"
// }
// other ast:
// {"absolutePath":"other","id":22,"nodeType":"SourceUnit","nodes":[],"src":"0:0:1"}
