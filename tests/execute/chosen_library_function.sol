library Up {
    function once(uint256 x) external pure returns (uint256) { return x + 1; }
    function twice(uint256 x) public pure returns (uint256) { return x + 2; }
    function grow(uint256[] storage list) external { list.push(1); }
}
library Down {
    function once(uint256 x) external pure returns (uint256) { return x - 1; }
    function grow(uint256[] storage list) external { list.push(2); list.push(3); }
}
contract C {
    uint256 trace;
    uint256[] list;
    function t(uint256 digit) internal returns (uint256) { trace = trace * 10 + digit; return digit; }

    function nested(uint256 which, uint256 x) external pure returns (uint256) {
        return (which == 0 ? Down.once : which == 1 ? Up.once : Up.twice)(x);
    }
    function ordered() external returns (uint256 result, uint256) {
        result = (t(1) == 1 ? Up.twice : Down.once)(t(2));
        return (result, trace);
    }
    function stored(bool up) external returns (uint256) { (up ? Up.grow : Down.grow)(list); return list.length; }
    function tried(bool up) external pure returns (uint256) {
        try (up ? Up.once : Down.once)(0) returns (uint256 x) { return x; } catch Panic(uint256 code) { return code; }
    }
}
// ----
// nested(uint256,uint256) 0 10 -> 9
// nested(uint256,uint256) 1 10 -> 11
// nested(uint256,uint256) 2 10 -> 12
// ordered() -> 4 12
// stored(bool) 1 -> 1
// stored(bool) 0 -> 3
// tried(bool) 1 -> 1
// tried(bool) 0 -> 17
