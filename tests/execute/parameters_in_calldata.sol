// A `memory` parameter that is only read stays in calldata. It fails and reads as a copy would.
contract C {
    enum Side { Left, Right }
    event Seen(address[] indexed hashed, bytes plain);
    error Refused(string why, int8[] numbers);
    mapping(address => uint256) counts;

    modifier atLeast(uint256 length) { require(length > 0); _; _; }

    function third(address[] memory all) external pure returns (uint256, address) { return (all.length, all[2]); }
    function unread(int8[] memory, bytes memory) external pure returns (uint256) { return 1; }
    function sides(Side[] memory all) external pure returns (Side) { return all[0]; }
    function text(string memory s) external pure returns (uint256, bytes1, bytes32, bytes memory) {
        return (bytes(s).length, bytes(s)[1], keccak256(bytes(s)), abi.encodePacked(s, bytes(s)));
    }
    function encoded(bytes2[] memory all, bytes memory data) external pure returns (bytes memory, bytes memory) {
        return (abi.encode(all, data), abi.encodePacked(all, data));
    }
    function logged(address[] memory all, bytes memory data) external { emit Seen(all, data); }
    function refused(string memory why, int8[] memory numbers) external pure { revert Refused(why, numbers); }
    function asKey(address[] memory all) external atLeast(all.length) returns (uint256) { return ++counts[all[0]]; }
    function sent(bytes memory data) external view returns (bytes memory output) { (, output) = address(4).staticcall(data); }

    // These need their copy.
    function assigned(uint256[] memory all) external pure returns (uint256) { all[0] = 7; return all[0]; }
    function inTuple(uint256[] memory all) external pure returns (uint256) { (all[0], all[1]) = (all[1], all[0]); return all[0]; }
    function stepped(uint256[] memory all) external pure returns (uint256) { all[0]++; all[1] += 2; return all[0] + all[1]; }
    function deleted(string memory s) external pure returns (bytes1) { delete bytes(s)[0]; return bytes(s)[0]; }
    function aliased(uint256[] memory all) external pure returns (uint256) { uint256[] memory same = all; same[0] = 7; return all[0]; }
    function chosen(uint256[] memory a, uint256[] memory b) external pure returns (uint256) { (a.length > 0 ? a : b)[0] = 7; return a[0]; }
    function shortened(uint256[] memory all) external pure returns (uint256) { assembly { mstore(all, 1) } return all.length; }
    function alsoInternal(uint256[] memory all) public pure returns (uint256) { return all[0]; }
    function callsInternal() external pure returns (uint256) { return alsoInternal(new uint256[](1)); }
}
// ----
// third(address[]) 32 3 1 2 3 -> 3 3
// third(address[]) 32 2 1 2 -> revert hex:4e487b71 50
// third(address[]) 32 3 0x10000000000000000000000000000000000000000 2 3 -> revert
// third(address[]) 32 4 1 2 3 -> revert
// third(address[]) 32 -> revert
// third(address[]) 32 hex:ff -> revert
// third(address[]) 32 0x10000000000000000 -> revert hex:4e487b71 65
// third(address[]) 32 0x800000000000000 -> revert hex:4e487b71 65
// third(address[]) 0x10000000000000000 0 -> revert
// unread(int8[],bytes) 64 128 1 127 0 -> 1
// unread(int8[],bytes) 64 128 1 128 0x10000000000000000 -> revert
// unread(int8[],bytes) 64 128 1 1 0x10000000000000000 -> revert hex:4e487b71 65
// unread(int8[],bytes) 64 128 1 1 1 -> revert
// sides(uint8[]) 32 2 1 0 -> 1
// sides(uint8[]) 32 2 1 2 -> revert
// text(string) 32 3 "abcdef" -> 3 "b" 0x4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58fa12d6c45 128 6 "abcabc"
// text(string) 32 1 "abcdef" -> revert hex:4e487b71 50
// encoded(bytes2[],bytes) 64 160 2 "ab" "cd" 2 "xyz" -> 64 320 224 64 160 2 "ab" "cd" 2 "xy" 66 "ab" "cd" "xy"
// encoded(bytes2[],bytes) 64 160 2 "ab" "cde" 2 "xyz" -> revert
// logged(address[],bytes) 64 128 1 5 2 "xyz" ->
//   log 0xc683fcf821584e011df109f3d105af3caa7074184546b6511a75152d59e3d1f1 0x36b6384b5eca791c62761152d0c79bb0604c104a5fb6f4eb0703f3154bb3db0 | 32 2 "xy"
// refused(string,int8[]) 64 128 2 "not" 1 5 -> revert hex:64078a98 64 128 2 "no" 1 5
// asKey(address[]) 32 1 9 -> 2
// sent(bytes) 32 2 "xyz" -> 32 2 "xy"
// assigned(uint256[]) 32 1 1 -> 7
// inTuple(uint256[]) 32 2 1 2 -> 2
// stepped(uint256[]) 32 2 1 2 -> 6
// deleted(string) 32 1 "a" -> 0
// aliased(uint256[]) 32 1 1 -> 7
// chosen(uint256[],uint256[]) 64 64 1 1 -> 7
// shortened(uint256[]) 32 2 1 2 -> 1
// alsoInternal(uint256[]) 32 1 5 -> 5
// callsInternal() -> 0
