// settings: {"viaIR": false}
// A negative offset can start an array below address zero. Each of its elements is still visited.
struct Small { uint8[3] all; bytes rest; }
struct Nested { uint[2][2] all; bytes rest; }
struct OuterSmall { Small inner; }
struct OuterNested { Nested inner; }
struct Texts { bytes[2] all; }
struct Pair { uint a; uint b; }

contract C {
    bytes32 sink;
    Texts stored;

    modifier afterHash() {
        uint a = ~uint(sink);
        sink = keccak256(abi.encode(a, a, a, a, a, a, a, a));
        _;
    }

    function small(OuterSmall calldata s) external afterHash returns (uint8[3] memory) { return s.inner.all; }
    function nested(OuterNested calldata s) external afterHash returns (uint[2][2] memory) { return s.inner.all; }
    function encoded(Texts calldata s) external pure returns (bytes memory) { return abi.encode(s); }
    function store(Texts calldata s) external { stored = s; }

    function at(uint offset) internal pure returns (Pair[] calldata r) { assembly { r.offset := offset r.length := 1 } }
    function pairs(uint offset) external pure returns (uint) { Pair[] memory all = at(offset); return all[0].a; }
}
// ----
// small(((uint8[3],bytes))) 32 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff9c 0 0 -> 0 0 0
// nested(((uint256[2][2],bytes))) 32 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffbc 0 0 0 -> 0 0 0x20ffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0xffffffbc00000000000000000000000000000000000000000000000000000000
// encoded((bytes[2])) 32 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffbc -> 32 192 32 32 64 96 0 0
// store((bytes[2])) 32 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffbc ->
// pairs(uint256) 4 0 -> 4
// pairs(uint256) 4 -> revert
// pairs(uint256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff38 -> 0
