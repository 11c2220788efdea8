// Arguments and results keep their meaning in whatever order the back end passes them.
contract C {
    uint256 count;

    function three(uint256 x) internal returns (uint256 a, uint256 b, uint256 c) {
        if (x == 0) return (1, 2, 3);
        c = ++count;
        a = x + ++count;
        b = x * ++count;
    }

    function forward(uint256 x) internal returns (uint256, uint256, uint256) { return three(x + 1); }

    function reverse(uint256 x) internal returns (uint256 a, uint256 b, uint256 c) { (c, b, a) = three(x); }

    function twice(uint256 x) internal returns (uint256, uint256, uint256) { x += ++count; return (x, 9, x); }

    function digits(uint256 a, uint256 b, uint256 c) internal pure returns (uint256) { return a * 10000 + b * 100 + c; }

    function deep(uint256 n) internal returns (uint256 a, uint256 b, uint256 c) {
        if (n == 0) return three(5);
        (b, c, a) = deep(n - 1);
    }

    function direct(uint256 x) external returns (uint256, uint256, uint256) { return three(x); }
    function passed(uint256 x) external returns (uint256) {
        (uint256 a, uint256 b, uint256 c) = forward(x);
        return digits(c, a, b);
    }
    function nested(uint256 x) external pure returns (uint256) {
        return digits(x, digits(0, 0, x + 1), digits(0, 0, digits(0, 0, x + 2)));
    }
    function chosen(uint256 which) external returns (uint256, uint256, uint256) {
        function(uint256) returns (uint256, uint256, uint256)[4] memory all = [three, reverse, twice, deep];
        return all[which](2);
    }
}
// ----
// direct(uint256) 0 -> 1 2 3
// direct(uint256) 4 -> 6 12 1
// passed(uint256) 2 -> 40818
// nested(uint256) 7 -> 70809
// chosen(uint256) 0 -> 10 18 7
// chosen(uint256) 1 -> 10 24 13
// chosen(uint256) 2 -> 15 9 15
// chosen(uint256) 3 -> 80 14 20
