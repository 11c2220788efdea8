// counts: JUMP
// Both arms of `ends` stop where they are. One arm of `goesOn` must jump to the code that follows them.
contract C {
    uint256 a;
    uint256 b;

    function ends(uint256 x) external { if (x == 0) a = 1; else b = x; }

    function goesOn(uint256 x) external {
        if (x == 0) a = 2; else b = x + 1;
        a += b;
    }
}
// ----
// ends(uint256) 0 ->
//   JUMP 0
// ends(uint256) 1 ->
//   JUMP 0
// goesOn(uint256) 0 ->
//   JUMP 1
// goesOn(uint256) 1 ->
//   JUMP 0
