// settings: {"viaIR": true}
// One block without a mark keeps the heap where it is for all.
contract C {
    function unmarked(uint a) external pure returns (uint r) { assembly { mstore(0, a) r := mload(0) } }
    function anyAddress(uint p) external pure returns (uint r) { assembly ("memory-safe") { r := mload(p) } }
}
// ----
// unmarked: bounded
// anyAddress: exposed, with the heap at 0x80
