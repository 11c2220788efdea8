// Texts that are returned without a copy, and literals of each size that the lowering tells apart.
contract C {
    string public stored;
    string public constant SHORT = "short";
    string public constant EMPTY = "";
    bytes public constant ALIAS = bytes(SHORT);
    uint256 calls;

    modifier counted() { calls++; _; }

    function set(string calldata text) external { stored = text; }
    function setHead(uint256 head) external { assembly { sstore(stored.slot, head) } }
    function asBytes(uint8) external view returns (bytes memory) { return bytes(stored); }
    function long() external pure returns (string memory) { return "a literal that is longer than one word"; }
    function modified() external counted returns (string memory) { return "text"; }
    function count() external view returns (uint256) { return calls; }

    function reason(uint256 size) external pure {
        require(size != 1, "a");
        require(size != 2, "\x00b\x00");
        require(size != 32, "thirty-two bytes fill a word....");
        require(size != 33, "thirty-three bytes need two words");
        require(size != 64, "sixty-four bytes fill two words, and leave no room for a padding");
        require(size != 65, "sixty-five bytes fill two words, and then start on a third word..");
    }
    function inMemory() external pure returns (string memory a, string memory b) {
        a = "thirty-three bytes need two words";
        b = "sixty-five bytes fill two words, and then start on a third word..";
    }
}
// ----
// stored() -> 32 0
// set(string) 32 3 "abc" ->
// stored() -> 32 3 "abc"
// asBytes(uint8) 1 -> 32 3 "abc"
// asBytes(uint8) 256 -> revert
// set(string) 32 33 "abc" "d" ->
// stored() -> 32 33 "abc" "d"
// setHead(uint256) 0x6162636400000000000000000000000000000000000000000000000000000004 ->
// stored() -> 32 2 "ab"
// setHead(uint256) 64 ->
// stored() -> revert hex:4e487b71 34
// SHORT() -> 32 5 "short"
// EMPTY() -> 32 0
// ALIAS() -> 32 5 "short"
// long() -> 32 38 "a literal that is longer than on" "e word"
// modified() -> 32 4 "text"
// count() -> 1
// reason(uint256) 1 -> revert hex:08c379a0 32 1 "a"
// reason(uint256) 2 -> revert hex:08c379a0 32 3 0x62000000000000000000000000000000000000000000000000000000000000
// reason(uint256) 32 -> revert hex:08c379a0 32 32 "thirty-two bytes fill a word...."
// reason(uint256) 33 -> revert hex:08c379a0 32 33 "thirty-three bytes need two word" "s"
// reason(uint256) 64 -> revert hex:08c379a0 32 64 "sixty-four bytes fill two words," " and leave no room for a padding"
// reason(uint256) 65 -> revert hex:08c379a0 32 65 "sixty-five bytes fill two words," " and then start on a third word." "."
// inMemory() -> 64 160 33 "thirty-three bytes need two word" "s" 65 "sixty-five bytes fill two words," " and then start on a third word." "."
