// counts: memory
contract C {
    event Seen(uint256 word);
    function f(uint256 word) external { emit Seen(word); }
}
// ----
// f(uint256) 5 ->
//   log 0xd643c01d22702743c4086499fc0fb9fe5e06272216181007be2387d3f1680d1e | 5
//   memory 32
