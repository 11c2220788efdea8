struct Order { bytes data; uint256[] words; uint256[][1] rows; Point[] points; }
struct Point { uint256 x; }
contract C {
    bytes kept;
    uint256[] list;
    event Seen(bytes indexed hashed, bytes data);
    function hash(Order calldata order) external pure returns (bytes32) { return keccak256(order.data); }
    function copy(Order calldata order) external pure returns (uint256) { bytes memory data = order.data; return data.length; }
    function words(Order calldata order) external pure returns (uint256[] memory) { return order.words; }
    function rows(Order calldata order) external pure returns (uint256[][1] memory) { return order.rows; }
    function points(Order calldata order) external pure returns (Point[] memory) { return order.points; }
    function encode(Order calldata order) external pure returns (bytes memory) { return abi.encode(order.data); }
    function pack(Order calldata order) external pure returns (bytes memory) { return abi.encodePacked(order.data); }
    function join(Order calldata order) external pure returns (bytes memory) { return bytes.concat(order.data); }
    function digest(Order calldata order) external pure returns (bytes32) { return sha256(order.data); }
    function send(Order calldata order) external returns (bool done) { (done, ) = address(4).call(order.data); }
    function log(Order calldata order) external { emit Seen(order.data, order.data); }
    function decode(Order calldata order) external pure returns (uint256) { return abi.decode(order.data, (uint256)); }
    function store(Order calldata order) external { kept = order.data; list = order.words; }
}
// ----
// hash((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768
//   legacy -> 0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470
//   via IR -> revert
// copy((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768
//   legacy -> 0
//   via IR -> revert
// words((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768
//   legacy -> 32 0
//   via IR -> revert
// rows((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 -> revert
// points((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768
//   legacy -> 32 0
//   via IR -> revert
// encode((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 -> 32 64 32 0
// pack((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 -> 32 0
// join((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 -> 32 0
// digest((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 -> 0xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
// send((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 -> 1
// log((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 ->
//   log 0x505013c72afd37b874cb69380ad28ca79203150cc7fd2c36975e15151876a2be 0xc5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470 | 32 0
// store((bytes,uint256[],uint256[][1],(uint256)[])) 32 -32768 -32768 -32768 -32768 ->
// decode((bytes,uint256[],uint256[][1],(uint256)[])) 32 -96 0 0 0 -> revert
