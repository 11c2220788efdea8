// The low words, the memory past the free pointer, and any memory just before the call ends.
contract C {
    function noMemory() external view returns (uint r) { assembly { r := call_(chainid()) function call_(a) -> b { b := add(a, 1) } } }
    function emptyRange(uint p) external returns (bool ok) { assembly { ok := call(gas(), 1, 0, p, 0, p, 0) } }
    function scratch(uint a) external pure returns (bytes32 r) { assembly { mstore(0, a) r := keccak256(0, 64) } }
    function pointerAsData(uint a) external pure returns (bytes32 r) { assembly { mstore(0, a) r := keccak256(0, 96) } }
    function fixedAddress() external pure returns (uint r) { assembly { r := mload(0x80) } }

    function borrowed(uint a) external pure returns (bytes32 r) {
        assembly { let m := mload(0x40) mstore(0x40, a) mstore(0x60, a) r := keccak256(0, 128) mstore(0x60, 0) mstore(0x40, m) }
    }
    function zeroSlotKept(uint a) external pure returns (bytes32 r) {
        assembly { let m := mload(0x40) mstore(0x40, a) mstore(0x60, a) r := keccak256(0, 128) mstore(0x40, m) }
    }
    function highBytesCleared(uint a) external pure returns (bytes32 r) {
        assembly { mstore(0x34, a) r := keccak256(0x14, 64) mstore(0x34, 0) }
    }
    function restoredOnOnePath(uint a) external pure { assembly { mstore(0x34, a) if a { mstore(0x34, 0) } } }
    function movedDown() external pure { assembly { mstore(0x40, sub(mload(0x40), 32)) } }

    function hashed(uint a) external pure returns (bytes32 r) {
        assembly { let p := mload(0x40) mstore(p, "ab") put(add(p, 2), a) r := keccak256(p, 34) function put(q, x) { mstore(q, x) } }
    }
    function hashedWithGap(uint a) external pure returns (bytes32 r) {
        assembly { let p := mload(0x40) mstore(p, "ab") mstore(add(p, 33), a) r := keccak256(p, 65) }
    }
    function writtenOnOnePath(uint a) external pure returns (uint r) {
        assembly { let p := mload(0x40) if a { mstore(p, a) } r := mload(p) }
    }
    function outputArea() external view returns (uint r) {
        assembly { let p := mload(0x40) pop(staticcall(gas(), 1, 0, 0, p, 32)) r := mload(p) }
    }
    function anyOffset(uint d) external pure { assembly { mstore(add(mload(0x40), d), 1) } }

    function forwarded(address to) external {
        assembly {
            calldatacopy(0, 0, calldatasize())
            let ok := delegatecall(gas(), to, 0, calldatasize(), 0, 0)
            returndatacopy(0, 0, returndatasize())
            if iszero(ok) { revert(0, returndatasize()) }
            return(0, returndatasize())
        }
    }
    function goesOn() external pure { assembly { calldatacopy(0, 0, calldatasize()) } }
    function staleSize(address to) external {
        assembly { returndatacopy(0, 0, returndatasize()) pop(call(gas(), to, 0, 0, 0, 0, 0)) revert(0, returndatasize()) }
    }
}
// ----
// noMemory: bounded
// emptyRange: bounded
// scratch: bounded
// pointerAsData: exposed, with the heap at 0x80
// fixedAddress: exposed, with the heap at 0x80
// borrowed: bounded
// zeroSlotKept: exposed, with the heap at 0x80
// highBytesCleared: bounded
// restoredOnOnePath: exposed, with the heap at 0x80
// movedDown: exposed, with the heap at 0x80
// hashed: bounded
// hashedWithGap: exposed
// writtenOnOnePath: exposed
// outputArea: exposed
// anyOffset: exposed, with the heap at 0x80
// forwarded: bounded
// goesOn: exposed, with the heap at 0x80
// staleSize: exposed, with the heap at 0x80
