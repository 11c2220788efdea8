// Neighbouring fields are moved by one copy. Validation, cleaning and solc's order of writes must survive that.
contract C {
    enum Side { Left, Right }
    struct Mixed { address a; uint256 b; int8 c; Side side; uint256 d; uint256 e; bytes tail; uint256 f; bool g; }
    struct Words { uint256 a; uint256 b; uint256 c; uint256 d; uint8 e; }
    struct Small { uint8 a; Side side; }

    function mixed(Mixed memory value) external pure returns (bytes memory) { return abi.encode(value, value); }
    function words(Words memory value) external pure returns (Words memory) { return value; }
    function literal(uint8 a) external pure returns (bytes memory) { return abi.encode(Small(a, Side.Right), a = 9); }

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
// literal(uint8) 3 -> 32 96 3 1 9
// peeked((uint256,uint256,uint256,uint256,uint8),uint256) 1 2 3 4 5 224 -> 64 2 160 1 2 3 4 5
// readsOnly((uint256,uint256,uint256,uint256,uint8),uint256) 1 2 3 4 5 32 -> 7
// writesDirt((uint256,uint256,uint256,uint256,uint8)) 1 2 3 4 5 -> 255 64 160 1 2 3 4 255
// overlapping((uint256,uint256,uint256,uint256,uint8)) 1 2 3 4 5 -> 0x7996880df79726f9f37d2ef8fef60eeef8d2a19c47965755ea4854bd63514ac7
