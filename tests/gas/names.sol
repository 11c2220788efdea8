// Each call is held to its formula with the values that the printed names have.
interface Work { function cheap() external; function costly() external; }
contract Worker is Work {
    uint256[8] slots;
    function cheap() external {}
    function costly() external { for (uint256 i; i < 8; ++i) slots[i] = 1; }
}
contract Base {
    uint256 private limit = 2;
    function low() internal view returns (uint256 s) { for (uint256 i; i < limit; ++i) s ^= i; }
}
contract C is Base {
    Work worker = new Worker();
    uint256 private limit = 40;
    uint256 n = 30;
    uint256 immutable rounds;
    uint8 small = 1;
    uint8 above = 1;
    mapping(uint256 => uint256) counts;
    constructor() { rounds = block.number / 50; counts[1] = 25; }
    // These two have the same code but for the selector.
    // call: first()
    function first() external { worker.cheap(); }
    // call: second()
    function second() external { worker.costly(); }
    // call: limits()
    function limits() external view returns (uint256 s) { s = low(); for (uint256 i; i < limit; ++i) s ^= i; }
    function all() internal view returns (uint256 s) { for (uint256 i; i < n; ++i) s ^= i; for (uint256 i; i < rounds; ++i) s ^= i; }
    // call: hides(uint256,uint256) 1 1
    function hides(uint256 n, uint256 rounds) external view returns (uint256 s) { s = all(); for (uint256 i; i < n; ++i) s ^= i + rounds; }
    // call: sizes(bytes) 32 1 0
    function sizes(bytes calldata code) external view returns (bytes32) { return keccak256(code) ^ keccak256(bytes.concat(address(worker).code, "x")); }
    // The whole slot is more than `small`.
    // call: whole()
    function whole() external view returns (uint256 s) { uint256 word; assembly { word := sload(small.slot) } for (uint256 i; i < word; ++i) s ^= i; }
    // call: mapped(uint256) 1
    function mapped(uint256 key) external view returns (uint256 s) { uint256 count = counts[key]; for (uint256 i; i < count; ++i) s ^= i; }
}
// ----
// first(): 7572 + gas(worker.cheap) + 0.1·returndata.length + memory(32 + returndata.length)
// hides(uint256,uint256): 2337 + 42·storage(n) + 42·immutable(rounds) + 73·n
// limits(): 4381 + 42·Base.limit + 42·C.limit
// mapped(uint256): 2301 + 42·stored(counts[key])
// second(): 7572 + gas(worker.costly) + 0.1·returndata.length + memory(32 + returndata.length)
// sizes(bytes): 5174 + 0.38·code.length + 0.29·argument(code.length) + memory(223 + 2·code.length + argument(code.length))
// whole(): 2234 + 42·stored@main:35
