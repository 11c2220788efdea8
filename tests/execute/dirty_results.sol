// The unused bits in the value of a postfix step, and in that of an assignment to a byte in memory.
contract C {
    function step(uint a) external pure returns (uint r) {
        uint8 x;
        assembly { x := a }
        uint8 before = x++;
        assembly { r := before }
    }

    function assigned(bytes32 a) external pure returns (bytes32 r) {
        bytes memory text = new bytes(1);
        bytes1 dirty;
        assembly { dirty := a }
        bytes1 result = (text[0] = dirty);
        assembly { r := result }
    }
}
// ----
// step(uint256) 0x102 -> 258
// assigned(bytes32) "abcd"
//   legacy -> "a"
//   via IR -> "abcd"
