contract C {
    struct Pair { uint8 key; bytes value; }
    function relay(Pair[] calldata pairs) external pure returns (bytes32, Pair[] memory) {
        return (keccak256(abi.encode(pairs)), abi.decode(abi.encode(pairs), (Pair[])));
    }
    function pack(int16 a, bytes calldata b) external pure returns (bytes memory) {
        return abi.encodePacked(a, "-", b[1:], [true, false]);
    }
    function take(bytes memory data) external pure returns (uint256) { return data.length; }
    function call() external view returns (bytes memory) { return abi.encodeCall(this.take, ("xy")); }
}
// ----
// relay((uint8,bytes)[]) 32 1 32 3 64 2 "ok" -> 0xc70c0485503e0d0985116c0dad2be5b62d45212fb594c429cdcf9d97537c4c5a 64 1 32 3 64 2 "ok"
// relay((uint8,bytes)[]) 32 1 32 300 64 2 "ok" -> revert
// pack(int16,bytes) -2 64 3 "xyz" -> 32 69 0xfffe2d797a000000000000000000000000000000000000000000000000000000 0x1000000000000000000000000000000000000000000000000000000 0
// pack(int16,bytes) -2 64 0 -> revert
// take(bytes) 32 33 "short" -> revert
// take(bytes) 32 0xffffffffffffffff0 -> revert hex:4e487b71 65
// take(bytes) 0x10000000000000000 -> revert
// call() -> 32 100 0xcce9195700000000000000000000000000000000000000000000000000000000 0x2000000000000000000000000000000000000000000000000000000000 0x278790000000000000000000000000000000000000000000000000000 0
