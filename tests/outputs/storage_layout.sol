// outputs: storageLayout transientStorageLayout abi
type Price is uint96;
contract C layout at 0x100 {
    enum Phase { Open }
    struct Node { Price price; Node[] children; }
    Phase phase;
    C parent;
    uint256 constant FEE = 1;
    Node root;
    bytes3[11] public codes;
    string name;
    function() external public hook;
    bool transient entered;
    int64 transient depth;
}
// ----
// C storageLayout:
// {
//   "storage": [
//     {"astId":17,"contract":"main:C","label":"phase","offset":0,"slot":"256","type":"t_enum(Phase)6"},
//     {"astId":20,"contract":"main:C","label":"parent","offset":1,"slot":"256","type":"t_contract(C)41"},
//     {"astId":26,"contract":"main:C","label":"root","offset":0,"slot":"257","type":"t_struct(Node)14_storage"},
//     {"astId":30,"contract":"main:C","label":"codes","offset":0,"slot":"259","type":"t_array(t_bytes3)11_storage"},
//     {"astId":32,"contract":"main:C","label":"name","offset":0,"slot":"261","type":"t_string_storage"},
//     {"astId":36,"contract":"main:C","label":"hook","offset":0,"slot":"262","type":"t_function_external_nonpayable()returns()"}
//   ],
//   "types": {
//     "t_array(t_bytes3)11_storage": {"base":"t_bytes3","encoding":"inplace","label":"bytes3[11]","numberOfBytes":"64"},
//     "t_array(t_struct(Node)14_storage)dyn_storage": {"base":"t_struct(Node)14_storage","encoding":"dynamic_array","label":"struct C.Node[]","numberOfBytes":"32"},
//     "t_bytes3": {"encoding":"inplace","label":"bytes3","numberOfBytes":"3"},
//     "t_contract(C)41": {"encoding":"inplace","label":"contract C","numberOfBytes":"20"},
//     "t_enum(Phase)6": {"encoding":"inplace","label":"enum C.Phase","numberOfBytes":"1"},
//     "t_function_external_nonpayable()returns()": {"encoding":"inplace","label":"function () external","numberOfBytes":"24"},
//     "t_string_storage": {"encoding":"bytes","label":"string","numberOfBytes":"32"},
//     "t_struct(Node)14_storage": {
//       "encoding": "inplace",
//       "label": "struct C.Node",
//       "members": [
//         {"astId":9,"contract":"main:C","label":"price","offset":0,"slot":"0","type":"t_userDefinedValueType(Price)2"},
//         {"astId":13,"contract":"main:C","label":"children","offset":0,"slot":"1","type":"t_array(t_struct(Node)14_storage)dyn_storage"}
//       ],
//       "numberOfBytes": "64"
//     },
//     "t_userDefinedValueType(Price)2": {"encoding":"inplace","label":"Price","numberOfBytes":"12"}
//   }
// }
// C transientStorageLayout:
// {
//   "storage": [
//     {"astId":38,"contract":"main:C","label":"entered","offset":0,"slot":"0","type":"t_bool"},
//     {"astId":40,"contract":"main:C","label":"depth","offset":1,"slot":"0","type":"t_int64"}
//   ],
//   "types": {"t_bool":{"encoding":"inplace","label":"bool","numberOfBytes":"1"},"t_int64":{"encoding":"inplace","label":"int64","numberOfBytes":"8"}}
// }
// C abi:
// [
//   {
//     "inputs": [{"internalType":"uint256","name":"","type":"uint256"}],
//     "name": "codes",
//     "outputs": [{"internalType":"bytes3","name":"","type":"bytes3"}],
//     "stateMutability": "view",
//     "type": "function"
//   },
//   {"inputs":[],"name":"hook","outputs":[{"internalType":"function () external","name":"","type":"function"}],"stateMutability":"view","type":"function"}
// ]
