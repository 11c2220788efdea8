// What the unused bits of a slot hold after arrays of negative numbers are copied.
type Amount is int160;
contract C {
    struct Holder { int136[2] pair; int136 single; }
    int136[] list;
    int136[2] pair;
    int8[] narrow;
    int200[] wide;
    Amount[] amounts;
    Holder holder;
    Holder other;
    int136[1][2] nested;
    int72[] packed;

    function at(uint256 slot) internal view returns (bytes32 word) { assembly { word := sload(slot) } }
    function first(uint256 slot) internal view returns (bytes32) { return at(uint256(keccak256(abi.encode(slot)))); }

    function fromMemory() external returns (bytes32, bytes32, bytes32) {
        pair = [int136(-2), 3];
        list = [int136(-4)];
        return (at(1), at(2), first(0));
    }
    function fromCalldata(int136[] calldata given) external returns (bytes32) { list = given; return first(0); }
    function fromStorage() external returns (bytes32) { list = pair; return first(0); }
    function widened() external returns (bytes32 a, bytes32 b, bytes32 c) {
        narrow.push(-7);
        wide = narrow;
        a = first(4);
        wide = list;
        b = first(4);
        wide = [int8(-9)];
        c = first(4);
    }
    function wrapped() external returns (bytes32) { amounts = [Amount.wrap(-1)]; return first(5); }
    function inStructs() external returns (bytes32, bytes32, bytes32) {
        holder = Holder([int136(-1), -2], -3);
        other = holder;
        return (at(6), at(8), at(9));
    }
    function inArrays() external returns (bytes32) { nested = [[int136(-1)], [int136(-2)]]; return at(13); }
    function severalInOne() external returns (bytes32) { packed = [int72(-1), -2]; return first(14); }
    function overwritten() external returns (bytes32, int136) { pair[0] = 5; return (at(1), pair[0]); }
    function popped() external returns (bytes32) { list = [int136(-1)]; list.pop(); return first(0); }
    function deleted() external returns (bytes32, bytes32, bytes32, bytes32) {
        list = [int136(-1)];
        delete list;
        delete pair;
        delete holder;
        delete nested;
        return (first(0), at(1), at(6), at(13));
    }
}
// ----
// fromMemory() -> -2 3 -4
// fromCalldata(int136[]) 32 1 -6 -> -6
// fromStorage() -> 0xfffffffffffffffffffffffffffffffffe
// widened() -> -7 -2 -9
// wrapped() -> -1
// inStructs() -> -1 0xfffffffffffffffffffffffffffffffffd 0xffffffffffffffffffffffffffffffffff
// inArrays() -> -2
// severalInOne() -> 0xfffffffffffffffffeffffffffffffffffff
// overwritten() -> 0xffffffffffffffffffffffffffffff0000000000000000000000000000000005 5
// popped() -> 0xffffffffffffffffffffffffffffff0000000000000000000000000000000000
// deleted() -> 0 0 0 0
