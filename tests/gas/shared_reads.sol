// One load serves several members of a slot, and one expression makes several calls. Each gets its own name.
interface Chained { function next() external payable returns (Chained); function work() external; }
contract Worker is Chained {
    uint256[8] slots;
    function next() external payable returns (Chained) { return this; }
    function work() external { for (uint256 i; i < 8; ++i) slots[i] = 1; }
}
contract C {
    struct Pair { uint128 low; uint128 high; }
    mapping(uint256 => Pair) pairs;
    Pair single = Pair(60, 90);
    uint32 first = 90;
    uint32 second = 2;
    uint8[] small;
    Chained worker = new Worker();
    constructor() { pairs[1] = Pair(1, 50); pairs[2] = Pair(50, 1); small.push(1); small.push(50); }
    // call: member(uint256) 1
    function member(uint256 key) external view returns (uint256 s) {
        s = pairs[key].low;
        for (uint256 i; i < pairs[key].high; ++i) s ^= i;
    }
    // call: narrowed(uint256) 2
    function narrowed(uint256 key) external view returns (uint256 s) {
        s = pairs[key].high;
        for (uint256 i; i < uint32(pairs[key].low); ++i) s ^= i;
    }
    // call: written(uint256) 2
    function written(uint256 key) external returns (uint256 s) {
        pairs[key].high = 3;
        for (uint256 i; i < pairs[key].low; ++i) s ^= i;
    }
    // call: element()
    function element() external view returns (uint256 s) {
        s = small[0];
        for (uint256 i; i < small[1]; ++i) s ^= i;
    }
    // call: halvedHigh()
    function halvedHigh() external view returns (uint256 s) {
        s = single.low;
        for (uint256 i; i < single.high / 2; ++i) s ^= i;
    }
    // call: halvedLow()
    function halvedLow() external view returns (uint256 s) {
        s = second;
        for (uint256 i; i < first / 2; ++i) s ^= i;
    }
    // call: chained()
    function chained() external {
        worker.next{value: 0}().work();
    }
}
// ----
// chained(): 12858 + gas(worker.next) + 0.1·returndata.length + gas@main:49 + memory(32 + returndata.length)
// element(): 4467 + 42·stored(small[1])
// halvedHigh(): 2287 + 42·single.high
// halvedLow(): 2271 + 21·first
// member(uint256): 2334 + 42·stored(pairs[key].high)
// narrowed(uint256): 2339 + 42·stored@main:25
// written(uint256): 22333 + 42·stored@main:29
