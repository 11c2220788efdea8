// The loop's store is looked at before the loop is, by way of a slot whose sum has been replaced by an equal one.
struct S { uint256[] first; bytes4 tag; int24[] second; }
library L {
    function bump(S storage s, uint256[] storage other) public returns (uint256 read) {
        read = other[0];
        int24[] storage list = s.second;
        list = s.second;
        for (uint8 i; i < 1; ++i) list[1]++;
    }
}
contract C {
    S s;
    function f() external returns (uint256, int24) {
        s.first.push(7);
        s.second = [int24(1), -5];
        return (L.bump(s, s.first), s.second[1]);
    }
}
// ----
// f() -> 7 -4
