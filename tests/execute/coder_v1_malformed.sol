// settings: {"debug": {"revertStrings": "debug"}, "viaIR": false}
pragma abicoder v1;
// Coder v1 checks a length against the data before it allocates, and has reasons of its own.
contract C {
    enum Side { Left, Right }
    function first(Side[] calldata sides) external pure returns (Side) { return sides[0]; }
    function copied(uint256[] memory all) public pure returns (uint256) { return all.length; }
    function inPlace(bytes calldata all) external pure returns (uint256) { return all.length; }
    function decoded(uint256 offset, uint256 length) external pure returns (uint256) {
        return abi.decode(abi.encode(offset, length), (bytes)).length;
    }
    function returned() external view returns (uint256 a) { (a,) = Pair(address(this)).one(); }
    function one() external pure returns (uint256) { return 1; }
}
interface Pair { function one() external view returns (uint256, uint256); }
// ----
// first(uint8[]) 32 1 1 -> 1
// first(uint8[]) 32 1 2 -> revert hex:08c379a0 32 17 "Enum out of range"
// first(uint8[]) 32 1 256 -> revert hex:08c379a0 32 17 "Enum out of range"
// copied(uint256[]) 32 1 7 -> 1
// copied(uint256[]) 32 -1 -> revert hex:08c379a0 32 43 "ABI calldata decoding: invalid d" "ata pointer"
// copied(uint256[]) 32 2 7 -> revert hex:08c379a0 32 43 "ABI calldata decoding: invalid d" "ata pointer"
// copied(uint256[]) 64 0 -> revert hex:08c379a0 32 43 "ABI calldata decoding: invalid h" "ead pointer"
// copied(uint256[]) 0x100000001 -> revert hex:08c379a0 32 42 "ABI calldata decoding: invalid d" "ata offset"
// copied(uint256[]) -> revert hex:08c379a0 32 18 "Calldata too short"
// inPlace(bytes) 32 -1 -> revert hex:08c379a0 32 43 "ABI calldata decoding: invalid d" "ata pointer"
// inPlace(bytes) 32 1 -> revert hex:08c379a0 32 43 "ABI calldata decoding: invalid d" "ata pointer"
// inPlace(bytes) 33 0 -> revert hex:08c379a0 32 43 "ABI calldata decoding: invalid h" "ead pointer"
// decoded(uint256,uint256) 32 0 -> 0
// decoded(uint256,uint256) 32 -1 -> revert hex:08c379a0 32 40 "ABI memory decoding: invalid dat" "a length"
// decoded(uint256,uint256) 33 0 -> revert hex:08c379a0 32 39 "ABI memory decoding: invalid dat" "a start"
// decoded(uint256,uint256) -1 0 -> revert hex:08c379a0 32 41 "ABI memory decoding: invalid dat" "a pointer"
// returned() -> revert hex:08c379a0 32 18 "Calldata too short"
