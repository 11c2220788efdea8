// None of these loops may get a bound from its test.
contract C {
    // call: collatz(uint256) 27
    function collatz(uint256 x) external pure returns (uint256 d) { while (x != 1) { x = x % 2 == 0 ? x / 2 : 3 * x + 1; d++; } }
    // call: stalls(uint256) 4
    function stalls(uint256 n) external pure returns (uint256 d) { for (uint256 i; i < n; ++d) if (d % 50 == 49) ++i; }
    // call: chases(uint256) 4
    function chases(uint256 n) external pure returns (uint256 i) { for (; i < n; ++i) if (i % 100 != 99) ++n; }
    // call: skips(uint256) 10
    function skips(uint256 n) external pure returns (uint256 d) { unchecked { for (uint256 i; i != n; i += 2) d ^= i; } }
    // call: wraps(uint8) 200
    function wraps(uint8 n) external pure returns (uint256 d) { unchecked { for (uint8 i = 1; i != n; i += 3) ++d; } }
    // call: creeps(uint256) 100
    function creeps(uint256 high) external pure returns (uint256 low) { while (low < high) { if ((low + high) / 2 > 1000) high = (low + high) / 2; else low += 1 + (low & 1); } }
    function fib(uint256 x) public pure returns (uint256) { return x < 2 ? x : fib(x - 1) + fib(x - 2); }
    // call: peek(uint256) 64
    function peek(uint256 place) external pure returns (uint256 word) { assembly { word := mload(mload(place)) } }
}
// ----
// chases(uint256): 221 + 92·iterations@main:8
// collatz(uint256): 233 + 114·iterations@main:4
// creeps(uint256): 185 + 116·iterations@main:14
// fib(uint256): unbounded: a function calls itself at main:15
// peek(uint256): 110 + memory(96 + place + memory.size)
// skips(uint256): 137 + 53·iterations@main:10
// stalls(uint256): 181 + 59·iterations@main:6
// wraps(uint8): 194 + 59·iterations@main:12
