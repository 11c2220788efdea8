// settings: {"viaIR": true}
// Bitwise and logical operators pass on the unused bits of their operands, and what uses the result cleans it.
contract C {
    function narrow(uint word) internal pure returns (uint8 r) { assembly { r := word } }
    function truth(uint word) internal pure returns (bool r) { assembly { r := word } }

    function bitwise(uint word) external pure returns (uint raw, uint8 clean, bool isEqual) {
        uint8 x = narrow(word) | 1;
        x ^= 2;
        assembly { raw := x }
        return (raw, x, narrow(word) & narrow(word) == 0xf0);
    }

    function logical(uint word) external pure returns (uint both, uint either, bool isTrue) {
        bool a = truth(1) && truth(word);
        bool b = truth(word) || truth(1);
        assembly { both := a either := b }
        isTrue = (truth(word) || truth(0)) == true;
    }

    function signature(string[] calldata all) external pure returns (bytes memory) { return abi.encodeWithSignature(all[0]); }
}
// ----
// bitwise(uint256) 0x1f0 -> 499 243 1
// logical(uint256) 6 -> 6 6 1
// signature(string[]) 32 1 -132 -> revert
