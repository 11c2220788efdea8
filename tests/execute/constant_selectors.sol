// The selector of a function is a constant if the value that it is a member of is one.
interface Token { function burn() external; }
library Numbers { function twice(uint256 n) public pure returns (uint256) { return 2 * n; } }

contract C {
    using Numbers for uint256;

    Token constant TOKEN = Token(address(7));
    bytes4 constant NAMED = TOKEN.burn.selector;
    bytes4 constant CONVERTED = Token(address(0)).burn.selector;
    bytes4 constant ATTACHED = uint256(3).twice.selector;

    function agree() external pure returns (bool, bool, bool) {
        return (NAMED == Token.burn.selector, CONVERTED == NAMED, ATTACHED == Numbers.twice.selector);
    }
}
// ----
// agree() -> 1 1 1
