contract C {
    struct Entry { uint16 small; address who; string note; int24[] marks; }
    uint8 public before = 1;
    bytes3 public tag = "abc";
    Entry kept;
    mapping(string => Entry) named;
    bytes data;
    uint40[] packed;

    function keep(Entry calldata entry) external returns (Entry memory) {
        kept = entry;
        named[entry.note] = kept;
        delete kept;
        return named[entry.note];
    }
    function grow(uint256 count) external returns (bytes memory) {
        for (uint256 i; i < count; i++) data.push(bytes1(uint8(65 + i)));
        return data;
    }
    function shrink(uint256 count) external returns (bytes memory) {
        while (count-- > 1) data.pop();
        return data;
    }
    function shorten() external returns (uint256 first, uint256 second) {
        packed = [uint40(1), 2, 3, 4, 5, 6, 7, 8];
        packed = [uint40(9)];
        assembly {
            mstore(0, packed.slot)
            first := sload(keccak256(0, 32))
            second := sload(add(keccak256(0, 32), 1))
        }
    }
}
// ----
// before() -> 1
// tag() -> "abc"
// keep((uint16,address,string,int24[])) 32 7 9 128 192 2 "hi" 2 -1 5 -> 32 7 9 128 192 2 "hi" 2 -1 5
// grow(uint256) 33 -> 32 33 "ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`" "a"
// shrink(uint256) 4 -> 32 30 "ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^"
// shrink(uint256) 99 -> revert hex:4e487b71 49
// shorten() -> 9 0
