// Neighbouring fields are moved by one copy. Validation, cleaning and solc's order of writes must survive that.
contract C {
    enum Side { Left, Right }
    struct Mixed { address a; uint256 b; int8 c; Side side; uint256 d; uint256 e; bytes tail; uint256 f; bool g; }
    struct Words { uint256 a; uint256 b; uint256 c; uint256 d; uint8 e; }
    struct Small { uint8 a; Side side; }

    function mixed(Mixed memory value) external pure returns (bytes memory) { return abi.encode(value, value); }
    function words(Words memory value) external pure returns (Words memory) { return value; }
    function literal(uint8 a) external pure returns (bytes memory) { return abi.encode(Small(a, Side.Right), a = 9); }

    // These objects are their own encodings, except for the last.
    event Seen(Words value);
    function logged(Words memory value) external returns (bytes32) { emit Seen(value); return keccak256(abi.encode(value)); }
    function hashes(int8[] memory list, bytes2[2] memory pair, bytes memory data) public pure returns (bytes32, bytes32, bytes32, bytes32) {
        return (keccak256(abi.encodePacked(list)), keccak256(abi.encode(pair)), keccak256(abi.encodePacked(data)), keccak256(abi.encode(list)));
    }

    // Assembly only reads out of bounds here, so the heap stays intact.
    function peeked(Words memory value, uint256 offset) external pure returns (bytes memory data, uint256 word) {
        data = abi.encode(value);
        assembly { word := mload(add(value, offset)) }
    }

    // These share a function, which must clean the field for the second.
    function last(Words memory value) internal pure returns (uint256) { return value.e; }
    function readsOnly(Words memory value, uint256 offset) external pure returns (uint256 word) {
        assembly { word := mload(add(value, offset)) }
        word += last(value);
    }
    function writesDirt(Words memory value) external pure returns (uint256, bytes memory) {
        assembly { mstore(add(value, 128), 0x1ff) }
        return (last(value), abi.encode(value));
    }

    // The encoding is written on top of its source, one word further on.
    function overlapping(Words memory value) external pure returns (bytes32) {
        assembly { mstore(0x40, value) }
        return keccak256(abi.encode(value));
    }
}
// ----
// mixed((address,uint256,int8,uint8,uint256,uint256,bytes,uint256,bool)) 32 1 2 3 1 5 6 288 8 1 2 "xy" -> 32 768 64 416 1 2 3 1 5 6 288 8 1 2 "xy" 1 2 3 1 5 6 288 8 1 2 "xy"
// mixed((address,uint256,int8,uint8,uint256,uint256,bytes,uint256,bool)) 32 1 2 3 2 5 6 288 8 1 2 "xy" -> revert
// words((uint256,uint256,uint256,uint256,uint8)) 1 2 3 4 5 -> 1 2 3 4 5
// words((uint256,uint256,uint256,uint256,uint8)) 1 2 3 4 256 -> revert
// logged((uint256,uint256,uint256,uint256,uint8)) 1 2 3 4 5 -> 0x5917e5a395fb9b454434de59651d36822a9e29c5ec57474df3e67937b969460c
//   log 0x4badff73ed924cedbd18db242fca6adcb914af50ec5606c4f16fb5d6cd552ca0 | 1 2 3 4 5
// hashes(int8[],bytes2[2],bytes) 128 "ab" "cd" 224 2 1 2 3 "xyzw" -> 0xe90b7bceb6e7df5418fb78d8ee546e97c83a08bbccc01a0644d599ccd2a7c2e0 0x8d28711ad4d825bd3db81bd09a784959441c4b30ea2454a582495314c7bda5c7 0x9dd2c369a187b4e6b9c402f030e50743e619301ea62aa4c0737d4ef7e10a3d49 0x92540e543d2874c97c0d15d2a406e23fb4675e686138d10560305eebfa330ff3
// literal(uint8) 3 -> 32 96 3 1 9
// peeked((uint256,uint256,uint256,uint256,uint8),uint256) 1 2 3 4 5 224 -> 64 2 160 1 2 3 4 5
// readsOnly((uint256,uint256,uint256,uint256,uint8),uint256) 1 2 3 4 5 32 -> 7
// writesDirt((uint256,uint256,uint256,uint256,uint8)) 1 2 3 4 5 -> 255 64 160 1 2 3 4 255
// overlapping((uint256,uint256,uint256,uint256,uint8)) 1 2 3 4 5 -> 0x7996880df79726f9f37d2ef8fef60eeef8d2a19c47965755ea4854bd63514ac7
