pragma experimental next;

struct Config { uint8 decimals; string name; uint16[3] steps; }

function primes(uint256 count) pure returns (uint16[] memory found) {
    found = new uint16[](count);
    uint256 known;
    for (uint16 n = 2; known < count; ++n) {
        uint256 i;
        while (i < known && n % found[i] != 0) ++i;
        if (i == known) found[known++] = n;
    }
}
function fibonacci(uint256 n) pure returns (uint256) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
function config() pure returns (Config memory) { return Config(6, string.concat("US", "D"), [PRIMES[0], PRIMES[4], 0]); }
function unit(comptime uint8 decimals) pure returns (uint256) { return comptime(10 ** decimals); }
function scaled(comptime uint8 decimals, uint256 n) pure returns (uint256) { return n * unit(decimals + 1); }

uint256 constant COUNT = fibonacci(6);
uint16[] constant PRIMES = primes(COUNT);
Config constant CONFIG = config();
int8[3] constant SIGNS = [int8(-1), 0, 1];

contract C {
    uint256[COUNT] sized;
    uint256 public early = PRIMES[7];

    function prime(uint256 i) external pure returns (uint16) { return PRIMES[i]; }
    function whole() external pure returns (Config memory) { return CONFIG; }
    function sign(uint256 i) external pure returns (int8) { return SIGNS[i]; }
    function length() external view returns (uint256) { return sized.length; }
    function units(uint256 n) external pure returns (uint256, uint256) { return (scaled(1, n), unit(CONFIG.decimals)); }
    function text() external pure returns (string memory, int8) { return (comptime(config().name), comptime(SIGNS[0] * 3)); }
}
// ----
// early() -> 19
// prime(uint256) 4 -> 11
// prime(uint256) 8 -> revert hex:4e487b71 50
// whole() -> 32 6 160 2 11 0 3 "USD"
// sign(uint256) 0 -> -1
// length() -> 8
// units(uint256) 3 -> 300 1000000
// text() -> 64 -3 3 "USD"
