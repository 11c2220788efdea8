contract C {
    struct Quad { uint a; uint b; uint c; uint d; }
    error Found(uint code);
    uint zero;
    uint immutable SEED = block.number;
    mapping(uint => mapping(uint => uint)) table;
    function(uint) internal view returns (uint) next;

    // The frame is the return address alone.
    function deadLocals(uint n) public view returns (uint) {
        if (n == 0) return 0;
        uint a = zero + n;
        uint b = a + 1;
        if (n % 2 == 0) (a, b) = (b - 1, a + 1);
        return deadLocals(2 * a - b) + 1;
    }

    function three(uint n) internal view returns (uint, uint, uint) { return (gasleft(), gasleft(), n - 1); }
    function unusedResults(uint n) public view returns (uint) {
        if (n == 0) return 0;
        (,, n) = three(n);
        return unusedResults(n) + 1;
    }

    function manyArguments(uint n, uint a, uint b, uint c) public pure returns (uint) {
        return n == 0 ? a : manyArguments(n - 1, b, c, a) + 1;
    }

    // The frame has one variable too.
    function subexpressions(uint n) public view returns (uint) {
        if (n == 0 || n / 3 + n % 7 + SEED + zero == 0) return 0;
        uint below = subexpressions(n - 1);
        return below + n / 3 + n % 7 + SEED - SEED;
    }

    function slots(uint n) public view returns (uint) {
        if (n == table[n & 1][1] + table[2][n & 1]) return 0;
        uint below = slots(n - 1);
        return below + table[n & 1][1] + table[2][n & 1] + 1;
    }

    function fields(uint n) public view returns (uint) {
        if (n == 0) return 0;
        Quad memory quad = Quad(n, n / 2, n / 3, zero);
        uint below = fields(n - 1);
        return below + quad.a + quad.b + quad.c + quad.d;
    }

    function neededOnlyToRevert(uint n) public view returns (uint depth) {
        if (n == 0) return 0;
        uint code = table[0][0] ^ table[0][1] ^ n;
        depth = neededOnlyToRevert(n - 1) + 1;
        if (depth == 9999) revert Found(code);
    }

    function byPointer(uint n) public returns (uint) { next = pointed; return pointed(n); }
    function pointed(uint n) internal view returns (uint) { return n == 0 ? 0 : next(n - 1) + n; }

    // The frame has two variables.
    function rewrittenSum(uint n) public view returns (uint) {
        if (n == 0) return 0;
        unchecked {
            uint sum = zero + 1;
            uint depth = rewrittenSum(n - 1);
            return depth + (sum + 5) * sum + n;
        }
    }

    function invariants(uint n) public view {
        for (uint i; i < (n == 0 ? 0 : zero + 1); i++) {
            if (i == (n / 3 ^ n % 7) + 2000) return;
            invariants(n - 1);
        }
    }

    // The caller of a recursion keeps one word for its struct, and not one for each field.
    struct Ten { uint a; uint b; uint c; uint d; uint e; uint f; uint g; uint h; uint i; uint j; }
    Ten ten;
    function aboveRecursion(uint n) public view returns (uint) {
        Ten memory t = ten;
        uint depth = counted(n);
        return depth + t.a + t.b + t.c + t.d + t.e + t.f + t.g + t.h + t.i + t.j;
    }
    function counted(uint n) internal pure returns (uint) { unchecked { return n == 0 ? 0 : counted(n - 1) + 1; } }
}
