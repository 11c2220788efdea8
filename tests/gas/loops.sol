contract C {
    uint256[] list = [1, 3, 5, 7, 9];
    uint16 count = 9;
    uint8 other = 4;
    struct Item { uint256 weight; bytes content; }
    // call: sum(uint256[]) 32 3 1 2 3
    function sum(uint256[] calldata a) external pure returns (uint256 s) { for (uint256 i; i < a.length; ++i) s += a[i]; }
    // call: copied(uint256[]) 32 3 1 2 3
    function copied(uint256[] memory a) public pure returns (uint256 s) { for (uint256 i; i < a.length; ++i) s += a[i]; }
    // call: down(uint256) 9
    function down(uint256 n) external pure returns (uint256 s) { for (uint256 i = n; i > 0; --i) s ^= i; }
    // call: between(uint256,uint256) 2 9
    function between(uint256 a, uint256 b) external pure returns (uint256 s) { for (uint256 i = a; i < b; ++i) s ^= i; }
    // call: nested(uint256,uint256) 3 4
    function nested(uint256 n, uint256 m) external pure returns (uint256 s) { for (uint256 i; i < n; ++i) for (uint256 j; j < m; ++j) s ^= i * j; }
    // call: stored()
    function stored() external view returns (uint256 s) { for (uint256 i; i < list.length; ++i) s += list[i]; }
    // call: packed()
    function packed() external view returns (uint256 s) { for (uint256 i; i < other; ++i) s += i; }
    // call: digits(uint256) -1
    function digits(uint256 x) external pure returns (uint256 d) { while (x != 0) { x /= 10; d++; } }
    // call: search(uint256) 7
    function search(uint256 key) external view returns (uint256 low) {
        uint256 high = list.length;
        while (low < high) {
            uint256 middle = (low + high) / 2;
            if (list[middle] > key) high = middle; else low = middle + 1;
        }
    }
    // call: hashes((uint256,bytes)[]) 32 1 32 0 64 40 1 2
    function hashes(Item[] calldata items) external pure returns (bytes32 h) { for (uint256 i; i < items.length; ++i) h ^= keccak256(items[i].content); }
}
// ----
// between(uint256,uint256): 152 + 42·b
// copied(uint256[]): 294 + 67·a.length + memory(192 + 64·a.length)
// digits(uint256): 3362
// down(uint256): 129 + 38·n
// hashes((uint256,bytes)[]): 325 + 0.29·items[].content.length·items.length + 226.72·items.length + memory(128 + items[].content.length)
// nested(uint256,uint256): 181 + 53·m·n + 70·n
// packed(): 2240 + 42·other
// search(uint256): 2352 + 2276·bits(list.length)
// stored(): 4425 + 2166·list.length
// sum(uint256[]): 238 + 64·a.length
