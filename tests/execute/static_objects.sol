// Objects that cross calls, of which one or several are live at a time, beside memory that is allocated in other ways.
contract C {
    struct Point { uint256 x; uint256 y; uint256 z; }
    struct Line { Point from; Point to; }
    struct Account { uint256 balance; uint256 nonce; uint256 limit; }

    mapping(uint256 => Account) accounts;
    mapping(uint256 => mapping(uint256 => uint256)) allowances;
    event Seen(uint256 a, uint256 b, uint256 c);

    /// @custom:inline never
    function make(uint256 x) internal pure returns (Point memory p) { p.x = x; }
    /// @custom:inline never
    function makeOnce(uint256 x) internal pure returns (Point memory p) { p.y = x; }
    /// @custom:inline never
    function bump(Point memory p, uint256 by) internal pure { p.z += by; }
    /// @custom:inline never
    function sum(Point memory p) internal pure returns (uint256) { return p.x + 10 * p.y + 100 * p.z; }
    /// @custom:inline never
    function temporary(uint256 x) internal pure returns (uint256) { Point memory p; bump(p, x); return sum(p); }
    /// @custom:inline never
    function attach(Line memory line, uint256 x) internal pure { line.from = line.to; line.to = Point(x, 0, 0); }

    function once(uint256 x) external returns (uint256, bytes memory, uint256) {
        bytes memory data = abi.encode(x, x);
        Point memory p = makeOnce(x);
        emit Seen(x, 2, 3);
        bump(p, 4);
        return (sum(p), data, p.x);
    }

    function twice(uint256 x) external pure returns (uint256, uint256) {
        Point memory p = make(x);
        Point memory q = make(x + 1);
        return (sum(p), sum(q));
    }

    // The second object must be cleared again.
    function reused(uint256 x) external pure returns (uint256 total) {
        total = temporary(x) + temporary(1);
        for (uint256 i; i < x; i++) {
            Point memory p;
            bump(p, i);
            total += sum(p);
        }
    }

    function afterBranch(bool first) external pure returns (uint256 total) {
        if (first) {
            Point memory p = Point(1, 2, 3);
            total = sum(p);
        }
        Point memory q;
        bump(q, 1);
        total += sum(q);
    }

    function carried(uint256 n) external pure returns (uint256 total) {
        Point memory last;
        for (uint256 i; i < n; i++) {
            Point memory next = Point(i + 1, 0, 0);
            total = 1000 * total + sum(last) + 10 * sum(next);
            last = next;
        }
    }

    function attached(uint256 n) external pure returns (uint256, uint256) {
        Line memory line;
        for (uint256 i; i < n; i++) attach(line, i + 1);
        return (sum(line.from), sum(line.to));
    }

    function recursive(uint256 n) public pure returns (uint256) {
        Point memory p = Point(n, 0, 0);
        uint256 below = n == 0 ? 0 : recursive(n - 1);
        return 10 * below + sum(p);
    }

    function wide(uint256 x) external pure returns (uint256, uint256, uint256, uint256, uint256) {
        Point memory p = Point(x, 2, 3);
        bump(p, 1);
        return (p.z, p.y, p.x, sum(p), p.z);
    }

    function byAssembly(uint256 x) external pure returns (bytes32 hash, uint256 total) {
        Point memory p = Point(x, 0, 0);
        bump(p, 1);
        assembly {
            function put(at, word) { mstore(at, word) }
            let free := mload(0x40)
            put(free, 7)
            put(0x40, add(free, 32))
            put(mload(0x40), 8)
            hash := keccak256(free, 64)
        }
        total = sum(p);
    }

    // The pointer is moved through an address that is not a constant, and the objects overlap.
    function exposed(uint256 at) external pure returns (uint256) {
        Point memory p = Point(1, 2, 3);
        assembly { mstore(at, add(p, 32)) }
        Point memory q = Point(4, 5, 6);
        return 1000 * (p.x + 10 * p.y + 100 * p.z) + q.x;
    }

    /// @custom:inline never
    function limitOf(Account memory account) internal pure returns (uint256) { return account.limit; }
    /// @custom:inline never
    function touch(uint256 id, uint256 other) internal { accounts[id].nonce++; allowances[id][other] += 5; }
    /// @custom:inline never
    function pay(uint256 id) internal { accounts[id].balance += 3; }

    function slots(uint256 id, uint256 other) external returns (uint256, uint256, uint256, uint256) {
        accounts[id].limit = 9;
        uint256 before = accounts[id].balance + allowances[id][other];
        touch(id, other);
        touch(other, id);
        before += accounts[id].balance;
        pay(other);
        return (before, accounts[id].balance, allowances[id][other], limitOf(accounts[id]));
    }
}
// ----
// once(uint256) 5 -> 450 96 0 64 5 5
//   log 0x57ae94ac7b602332e2079f03d70d0a5413db79a93cf94bd97b10e308f502dcbe | 5 2 3
// twice(uint256) 5 -> 5 6
// reused(uint256) 3 -> 700
// afterBranch(bool) 0 -> 100
// afterBranch(bool) 1 -> 421
// carried(uint256) 3 -> 10021032
// attached(uint256) 3 -> 2 3
// recursive(uint256) 3 -> 123
// wide(uint256) 1 -> 4 2 1 421 4
// byAssembly(uint256) 2 -> 0x24cd397636bedc6cf9b490d0edd57c769c19b367fb7d5c2344ae1ddc7d21c144 102
// exposed(uint256) 0 -> 321004
// exposed(uint256) 64 -> 541004
// slots(uint256,uint256) 1 2 -> 0 0 5 9
// slots(uint256,uint256) 3 3 -> 0 3 10 9
