// settings: {"viaIR": false}
// Coder v1 pads its encodings in ways of its own, which assembly can see.
pragma abicoder v1;

library L { function same(uint[] storage all) external pure returns (uint[] storage) { return all; } }

contract C {
    bytes empty;
    uint[] numbers;

    modifier shown() {
        assembly { for { let p := mload(0x40) } lt(p, 0x300) { p := add(p, 32) } { mstore(p, not(p)) } }
        _;
        assembly { mstore(0x20, keccak256(0x60, 0x2a0)) return(0x20, 0x40) }
    }

    function fromMemory() external shown { bytes memory b = "hello"; abi.encode(b); }
    function packedFromMemory() external shown { bytes memory b = "hello"; abi.encodePacked(b); }
    function packedFromCalldata(bytes calldata b) external shown { abi.encodePacked(b); }
    function arrayFromCalldata(uint[] calldata all) external shown { abi.encode(all); }
    function emptyFromStorage() external shown { abi.encode(empty); }
    function decoded(bytes calldata b) external shown { abi.decode(b, (uint[2])); }
    function storageResult() external shown { L.same(numbers); }
}
// ----
// fromMemory() -> 0xa7a39a4ba5bbb4baf5c661beb272cbf38698f5afd015443b7750714471fa0030 320
// packedFromMemory() -> 0x59d28dbb5382bdc3f57103bfc6d9f2dce008fe8742f4f16ee62c9fdd98806219 229
// packedFromCalldata(bytes) 32 5 "hello" -> 0xfb6367b53032fc03fed97ae184e0eb3da9ead7e2d8c005307eafe54dfe9d98f2 165
// arrayFromCalldata(uint256[]) 32 1 7 -> 0xc3833dfc5a0bc0a0176172220a3c27d0552e843985982923ccf9d280e1c2eb54 256
// emptyFromStorage() -> 0xc2695d00ca79a4d9d15f25693cf706d11126a72316d4af0f310c1cde23707bfa 224
// decoded(bytes) 32 64 1 2 -> 0x31d7221de2ba34cefc503a1aaeee8c338fc87d0195ec24952de15d01f160fae 192
// storageResult() -> 0x3e0da494ebb770d54afdaadb378d6e2b14982e8a2846dedb25284657e9f23d89 160
