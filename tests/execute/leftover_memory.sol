// Assembly that reads the heap by a fixed address finds a log's data where solc leaves it.
contract C {
    event Seen(uint256 word);
    function f(uint256 word) external {
        assembly { mstore(0, 7) }
        emit Seen(word);
        assembly { return(0, 160) }
    }
}
// ----
// f(uint256) 5 -> 7 0 128 0 5
//   log 0xd643c01d22702743c4086499fc0fb9fe5e06272216181007be2387d3f1680d1e | 5
