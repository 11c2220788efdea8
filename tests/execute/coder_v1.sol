// settings: {"viaIR": false}
pragma abicoder v1;
// Dirty elements in calldata are encoded as they are.
contract C {
    event Seen(uint8[] indexed hashed, uint8[] plain);
    function flat(uint8[] calldata all) external pure returns (bytes memory) { return abi.encodePacked(all); }
    function rows(uint8[1][] calldata all) external pure returns (bytes memory) { return abi.encode(all); }
    function rest(uint8[] calldata all) external pure returns (bytes memory) { return abi.encode(all[1:]); }
    function log(uint8[] calldata all) external { emit Seen(all, all); }
}
// ----
// flat(uint8[]) 32 1 257 -> 32 32 257
// rows(uint8[1][]) 32 1 257 -> 32 96 32 1 257
// rest(uint8[]) 32 2 1 257 -> 32 96 32 1 257
// log(uint8[]) 32 1 257 ->
//   log 0xf3fceb2edc9b91525a62cd334d1ac33d6761bc64f22f835aca2c2dd17c9afde7 0x109ea3cebb188b9c1b9fc5bb3920be60dfdc8699098dff92f3d80daaca747689 | 32 1 257
