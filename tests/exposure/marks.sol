// settings: {"viaIR": true}
// A mark proves nothing. If all blocks have one, the heap may start higher, unless a block plainly breaks the promise.
contract C {
    function bounded(uint a) external pure returns (uint r) { assembly ("memory-safe") { mstore(0, a) r := mload(0) } }
    function noMemory() external view returns (uint r) { assembly { r := chainid() } }
    function anyAddress(uint p) external pure returns (uint r) { assembly ("memory-safe") { r := mload(p) } }
    function fixedAddress() external pure returns (uint r) { assembly ("memory-safe") { r := mload(0x80) } }
}
// ----
// bounded: bounded
// noMemory: bounded
// anyAddress: exposed
// fixedAddress: exposed, with the heap at 0x80
