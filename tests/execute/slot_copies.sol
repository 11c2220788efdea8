// Between arrays of one type in storage, slots are copied unchecked, and only the bits that hold no element are cleared.
contract C {
    enum Kind { A, B }
    uint72[4] source;
    uint72[7] target;
    Kind[2] kinds;
    Kind[2] otherKinds;
    bool[] flags;
    bool[] otherFlags;

    function at(uint256 slot) internal view returns (bytes32 word) { assembly { word := sload(slot) } }
    function fill(uint256 first, uint256 count) internal {
        for (uint256 slot = first; slot < first + count; slot++) assembly { sstore(slot, not(0)) }
    }
    function numbers() external returns (bytes32, bytes32, bytes32) { fill(0, 5); target = source; return (at(2), at(3), at(4)); }
    function outOfRange() external returns (bytes32) { fill(5, 2); otherKinds = kinds; return at(6); }
    function truths(uint256 length) external returns (bytes32, bytes32) {
        assembly { sstore(flags.slot, length) }
        fill(uint256(keccak256(abi.encode(7))), 2);
        otherFlags = flags;
        uint256 first = uint256(keccak256(abi.encode(8)));
        return (at(first), at(first + 1));
    }
}
// ----
// numbers() -> 0xffffffffffffffffffffffffffffffffffffffffffffffffffffff 0xffffffffffffffffff 0
// outOfRange() -> 65535
// truths(uint256) 33 -> -1 255
// truths(uint256) 32 -> -1 0
// truths(uint256) 0 -> 0 0
