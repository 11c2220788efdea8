// settings: {"viaIR": false}
// A body that is shared among several `_` must not cost a recursion the depth that solc's copies reach.
contract C {
    bool flag;
    modifier either() { if (flag) { _; } else { _; } }

    function down(uint256 n) internal either either either either either either {
        if (n > 0) down(n - 1);
    }
    function direct(uint256 n) external returns (uint256) {
        down(n);
        return n;
    }

    function ping(uint256 n) internal {
        if (n > 0) pong(n - 1);
    }
    function pong(uint256 n) internal either either either either either either {
        ping(n);
    }
    function mutual(uint256 n) external returns (uint256) {
        ping(n);
        return n;
    }

    // With so many copies, the body is shared all the same.
    function shared(uint256 n) public either either either either either either either either either returns (uint256 r) {
        if (n > 0) r = shared(n - 1) + n;
    }
}
// ----
// direct(uint256) 490 -> 490
// mutual(uint256) 245 -> 245
// shared(uint256) 10 -> 55
