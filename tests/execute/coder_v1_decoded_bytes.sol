// settings: {"viaIR": false}
// Coder v1 copies a byte string from memory, pads it to a whole word, and writes nothing after that.
pragma abicoder v1;
contract C {
    function decoded(uint256 length) external pure returns (bytes32 last, bytes32 next) {
        bytes memory encoded = abi.encode(32, length, type(uint256).max / 3, type(uint256).max / 3);
        assembly {
            for { let i := 0 } lt(i, 0x100) { i := add(i, 32) } { mstore(add(mload(0x40), i), not(0)) }
        }
        abi.decode(encoded, (bytes));
        assembly {
            last := mload(sub(mload(0x40), 32))
            next := mload(mload(0x40))
        }
    }
}
// ----
// decoded(uint256) 0 -> 0 -1
// decoded(uint256) 3 -> "UUU" -1
// decoded(uint256) 32 -> "UUUUUUUUUUUUUUUUUUUUUUUUUUUUUUUU" -1
// decoded(uint256) 35 -> "UUU" -1
