// outputs: abi evm.methodIdentifiers userdoc devdoc storageLayout
/// @title Ledger
contract C {
    struct Entry { uint8 kind; address who; }
    /// @notice Sent on each change.
    event Changed(uint256 indexed id);
    bool open;
    mapping(uint256 id => Entry) public entries;
    /// @notice Sets an entry.
    /// @param id Which one.
    /// @return was Whether the ledger
    /// was open.
    function set(uint256 id, Entry calldata entry) external returns (bool was) { entries[id] = entry; return open; }
}
// ----
// C abi:
// [
//   {"anonymous":false,"inputs":[{"indexed":true,"internalType":"uint256","name":"id","type":"uint256"}],"name":"Changed","type":"event"},
//   {
//     "inputs": [{"internalType":"uint256","name":"id","type":"uint256"}],
//     "name": "entries",
//     "outputs": [{"internalType":"uint8","name":"kind","type":"uint8"},{"internalType":"address","name":"who","type":"address"}],
//     "stateMutability": "view",
//     "type": "function"
//   },
//   {
//     "inputs": [
//       {"internalType":"uint256","name":"id","type":"uint256"},
//       {
//         "components": [{"internalType":"uint8","name":"kind","type":"uint8"},{"internalType":"address","name":"who","type":"address"}],
//         "internalType": "struct C.Entry",
//         "name": "entry",
//         "type": "tuple"
//       }
//     ],
//     "name": "set",
//     "outputs": [{"internalType":"bool","name":"was","type":"bool"}],
//     "stateMutability": "nonpayable",
//     "type": "function"
//   }
// ]
// C evm.methodIdentifiers:
// {"entries(uint256)":"b30906d4","set(uint256,(uint8,address))":"45d2a9b1"}
// C userdoc:
// {
//   "events": {"Changed(uint256)":{"notice":"Sent on each change."}},
//   "kind": "user",
//   "methods": {"set(uint256,(uint8,address))":{"notice":"Sets an entry."}},
//   "version": 1
// }
// C devdoc:
// {
//   "kind": "dev",
//   "methods": {"set(uint256,(uint8,address))":{"params":{"id":"Which one."},"returns":{"was":"Whether the ledger was open."}}},
//   "title": "Ledger",
//   "version": 1
// }
// C storageLayout:
// {
//   "storage": [
//     {"astId":13,"contract":"main:C","label":"open","offset":0,"slot":"0","type":"t_bool"},
//     {"astId":18,"contract":"main:C","label":"entries","offset":0,"slot":"1","type":"t_mapping(t_uint256,t_struct(Entry)6_storage)"}
//   ],
//   "types": {
//     "t_address": {"encoding":"inplace","label":"address","numberOfBytes":"20"},
//     "t_bool": {"encoding":"inplace","label":"bool","numberOfBytes":"1"},
//     "t_mapping(t_uint256,t_struct(Entry)6_storage)": {"encoding":"mapping","key":"t_uint256","label":"mapping(uint256 => struct C.Entry)","numberOfBytes":"32","value":"t_struct(Entry)6_storage"},
//     "t_struct(Entry)6_storage": {
//       "encoding": "inplace",
//       "label": "struct C.Entry",
//       "members": [
//         {"astId":3,"contract":"main:C","label":"kind","offset":0,"slot":"0","type":"t_uint8"},
//         {"astId":5,"contract":"main:C","label":"who","offset":1,"slot":"0","type":"t_address"}
//       ],
//       "numberOfBytes": "32"
//     },
//     "t_uint256": {"encoding":"inplace","label":"uint256","numberOfBytes":"32"},
//     "t_uint8": {"encoding":"inplace","label":"uint8","numberOfBytes":"1"}
//   }
// }
