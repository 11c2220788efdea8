// counts: CALLDATACOPY RETURNDATACOPY MCOPY
contract C {
    struct Four { uint256 a; uint256 b; uint256 c; uint256 d; }
    struct Narrow { address a; address b; address c; }

    function onlyRead(uint256[] memory all) external pure returns (uint256) { return all[0]; }
    function written(uint256[] memory all, uint256 i) external pure returns (uint256) { all[i] = 1; return all[0]; }

    function onlyDecoded() external view returns (uint256) {
        (, bytes memory data) = address(4).staticcall(abi.encode(7));
        return abi.decode(data, (uint256));
    }
    function hashed() external view returns (bytes32) {
        (, bytes memory data) = address(4).staticcall(abi.encode(7));
        return keccak256(data);
    }

    function four() external pure returns (Four memory result) {}
    function getsStruct(uint256 i) external view returns (uint256) { return this.four().c + i; }

    // Only in an intact heap are narrow fields known to be clean, and encoded by one copy.
    function readsAnywhere(Narrow memory value, uint256 at) external pure returns (bytes32) {
        assembly { at := mload(at) }
        return keccak256(abi.encode(value, at));
    }
    function writesAnywhere(Narrow memory value, uint256 at) external pure returns (bytes32) {
        assembly { mstore(at, 0) }
        return keccak256(abi.encode(value));
    }
}
// ----
// onlyRead(uint256[]) 32 1 5 -> 5
//   CALLDATACOPY 0, RETURNDATACOPY 0, MCOPY 0
// written(uint256[],uint256) 64 0 1 5 -> 1
//   CALLDATACOPY 1, RETURNDATACOPY 0, MCOPY 0
// onlyDecoded() -> 7
//   CALLDATACOPY 0, RETURNDATACOPY 0, MCOPY 0
// hashed() -> 0xa66cc928b5edb82af9bd49922954155ab7b0942694bea4ce44661d9a8736c688
//   CALLDATACOPY 0, RETURNDATACOPY 1, MCOPY 0
// getsStruct(uint256) 1 -> 1
//   CALLDATACOPY 0, RETURNDATACOPY 0, MCOPY 0
// readsAnywhere((address,address,address),uint256) 1 2 3 96 -> 0xce0cc90b2ee7e439bbca2dc01afd18cd0d9e04b266e419cd1a0ea7e5ff05cdfe
//   CALLDATACOPY 1, RETURNDATACOPY 0, MCOPY 1
// writesAnywhere((address,address,address),uint256) 1 2 3 0 -> 0x6e0c627900b24bd432fe7b1f713f1b0744091a646a9fe4a65a18dfed21f2949c
//   CALLDATACOPY 1, RETURNDATACOPY 0, MCOPY 0
