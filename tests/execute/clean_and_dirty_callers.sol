// A parameter is cleaned if any call may pass dirty bits, however clean the other calls are.
contract C {
    function soil(uint8 x) internal pure returns (uint8) { assembly { x := or(x, 0x100) } return x; }
    function widen(uint8 x) internal pure returns (uint256) { return x; }
    function widenClean(uint8 x) internal pure returns (uint256) { return x; }
    function again(uint8 x, bool more) internal pure returns (uint256) { return more ? again(soil(x), false) : x; }
    function soilFlag(bool flag) internal pure returns (bool) { assembly { flag := mul(flag, 2) } return flag; }

    function clean(uint8 x) external pure returns (uint256, uint256) { return (widen(x), widenClean(x)); }
    function dirty(uint8 x) external pure returns (uint256) { return widen(soil(x)); }
    function recursive(uint8 x) external pure returns (uint256) { return again(x, true); }
    function joined(uint8 x, bool soils) external pure returns (uint256) {
        if (soils) x = soil(x);
        return x;
    }
    function looped(uint8 x) external pure returns (uint256 sum) {
        for (uint256 i = 0; i < 2; i++) {
            sum += x;
            x = soil(x);
        }
    }
    function flagged(bool flag) external pure returns (bool, bool) { return (soilFlag(flag), soilFlag(flag) == flag); }
}
// ----
// clean(uint8) 255 -> 255 255
// clean(uint8) 256 -> revert
// dirty(uint8) 255 -> 255
// recursive(uint8) 3 -> 3
// joined(uint8,bool) 3 0 -> 3
// joined(uint8,bool) 3 1 -> 3
// looped(uint8) 3 -> 6
// flagged(bool) 1 -> 1 1
