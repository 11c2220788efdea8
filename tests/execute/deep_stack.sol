// unlike solc: it stops with "stack too deep".
contract C {
    uint256 noise;
    // Twenty values live across a call that comes back here, and across assembly that wipes low memory.
    function f(uint256 n) public returns (uint256) {
        uint256 a = noise++; uint256 b = noise++; uint256 c = noise++; uint256 d = noise++; uint256 e = noise++;
        uint256 g = noise++; uint256 h = noise++; uint256 i = noise++; uint256 j = noise++; uint256 k = noise++;
        uint256 l = noise++; uint256 m = noise++; uint256 o = noise++; uint256 p = noise++; uint256 q = noise++;
        uint256 r = noise++; uint256 s = noise++; uint256 t = noise++; uint256 u = noise++; uint256 v = noise++;
        uint256 inner = n == 0 ? 0 : f(n - 1);
        assembly { calldatacopy(0x80, calldatasize(), 0x800) }
        return inner + a + b + c + d + e + g + h + i + j + k + l + m + o + p + q + r + s + t + u + v + a * v;
    }
    function far() external { f(0); assembly { return(not(31), 1) } }
}
// ----
// f(uint256) 2 -> 4910
// far() -> halt
