pragma experimental next;

type Cents is int64;
type Bitmap is mapping(uint256 => uint256);
type Path is bytes;
type Stack<T> is T[];
struct Point { int256 x; int256 y; }

function usd(uint256 mantissa, uint256 exponent) pure suffix returns (Cents) {
    return Cents.wrap(int64(int256(mantissa * 10 ** (2 - exponent))));
}
function tag(string memory text) pure suffix returns (bytes4) { return bytes4(keccak256(bytes(text))); }
function negate(Cents a) pure returns (Cents) { return Cents.wrap(-Cents.unwrap(a)); }
function shifted(Cents a, uint8 bits) pure returns (Cents) { return Cents.wrap(Cents.unwrap(a) << bits); }
using {negate as -, shifted as <<} for Cents global;

function bit(Bitmap storage map, uint256 i) view returns (bool) { return Bitmap.unwrap(map)[i >> 8] >> (i & 255) & 1 == 1; }
function setBit(Bitmap storage map, uint256 i, bool on) {
    if (on != bit(map, i)) Bitmap.unwrap(map)[i >> 8] ^= 1 << (i & 255);
}
using {bit as [], setBit as []=} for Bitmap global;

function peek<T>(Stack<T> memory stack, uint256 depth) pure returns (T) {
    return Stack.unwrap(stack)[Stack.unwrap(stack).length - 1 - depth];
}
function poke<T>(Stack<T> memory stack, uint256 depth, T item) pure {
    Stack.unwrap(stack)[Stack.unwrap(stack).length - 1 - depth] = item;
}
using {peek as [], poke as []=} for Stack global;

function sum(Point memory a, Point memory b) pure returns (Point memory) { return Point(a.x + b.x, a.y + b.y); }
function dot(Point memory a, Point memory b) pure returns (int256) { return a.x * b.x + a.y * b.y; }
using {sum as +, dot as *} for Point global;

contract C {
    Bitmap seen;
    Path public path;
    Point[2] points;
    uint256 calls;

    function next() internal returns (uint256) { return calls++; }

    function suffixes() external pure returns (Cents, Cents, Cents, bool) {
        return (19.99 usd, -4.50 usd, 1.5e3 usd << 1, "f()" tag == bytes4(keccak256("f()")));
    }

    function bits() external returns (bool, bool, uint256) {
        seen[257] = true;
        seen[258] = true;
        seen[257] = false;
        return (seen[257], seen[258], Bitmap.unwrap(seen)[1]);
    }

    function store(Path calldata given) external { path = given; Path.unwrap(path).push("!"); }

    function once() external returns (uint8[] memory items, int256, uint256) {
        items = new uint8[](3);
        Stack<uint8> memory stack = Stack.wrap(items);
        stack[next()] += 5;
        stack[next()]++;
        calls = 0;
        points[next()] += Point(2, 3);
        return (items, points[0] * Point(10, 1), calls);
    }

    function overflows() external pure { Stack<uint8> memory stack = Stack.wrap(new uint8[](1)); stack[0]--; }
}
// ----
// suffixes() -> 1999 -450 300000 1
// bits() -> 0 1 4
// store(bytes) 32 2 "ab" ->
// path() -> 32 3 "ab!"
// once() -> 96 23 1 3 0 1 5
// overflows() -> revert hex:4e487b71 17
