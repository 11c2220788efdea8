// An address may be offset, compared within its object and used. Any other flow of one is an escape.
uint constant POINTER = 0x40;

contract C {
    function returned(bytes memory data) external pure returns (uint r) { assembly { r := data } }
    function stored(bytes memory data) external pure { assembly { mstore(0, data) } }
    function ownDistance(bytes memory data) external pure returns (uint r) { assembly { r := sub(add(data, 5), data) } }
    function distance(bytes memory a, bytes memory b) external pure returns (uint r) { assembly { r := sub(a, b) } }
    function compared(bytes memory a, bytes memory b) external pure returns (bool r) { assembly { r := lt(a, b) } }
    function either(bytes memory a, bytes memory b, bool c) external pure returns (uint r) {
        assembly { let p := a if c { p := b } r := mload(p) }
    }

    function sameShape(bytes memory data) external pure returns (string memory s) { assembly { s := data } }
    function otherShape(bytes memory data) external pure returns (uint[] memory all) { assembly { all := data } }
    function narrower(uint[] memory all) external pure returns (address[] memory r) { assembly { r := all } }
    function forged() external pure returns (uint[2] memory r) { assembly { r := 0x80 } }

    function allocated(uint x) external pure returns (uint[] memory r) {
        assembly { r := mload(POINTER) mstore(r, 1) mstore(add(r, 32), x) mstore(POINTER, add(r, 64)) }
    }
    function allocatedUnwritten() external pure returns (uint[] memory r) {
        assembly { r := mload(POINTER) mstore(r, 1) mstore(POINTER, add(r, 64)) }
    }
    function allocatedShort(uint x) external pure returns (uint[] memory r) {
        assembly { r := mload(POINTER) mstore(r, 1) mstore(add(r, 32), x) mstore(POINTER, add(r, 32)) }
    }
    function overlapping() external pure returns (uint[] memory a, uint[] memory b) {
        assembly { a := mload(POINTER) b := add(a, 32) mstore(a, 1) mstore(b, 0) mstore(POINTER, add(a, 64)) }
    }
    function laterBlock(uint x) external pure returns (uint r) {
        uint p;
        assembly { p := mload(POINTER) mstore(p, x) }
        assembly { r := mload(p) }
    }

    function length(bytes memory data) internal pure returns (uint) { return data.length; }
    function same(uint x) internal pure returns (uint) { return x; }
    function recast(uint x) external pure returns (uint) {
        function(bytes memory) pure returns (uint) from = length;
        function(uint) pure returns (uint) to = same;
        assembly { to := from }
        return to(x);
    }
}
// ----
// returned: exposed, with the heap at 0x80
// stored: exposed, with the heap at 0x80
// ownDistance: bounded
// distance: exposed, with the heap at 0x80
// compared: exposed, with the heap at 0x80
// either: exposed, with the heap at 0x80
// sameShape: bounded
// otherShape: exposed, with the heap at 0x80
// narrower: exposed, with the heap at 0x80
// forged: exposed, with the heap at 0x80
// allocated: bounded
// allocatedUnwritten: exposed
// allocatedShort: exposed, with the heap at 0x80
// overlapping: exposed, with the heap at 0x80
// laterBlock: exposed, with the heap at 0x80
// recast: exposed, with the heap at 0x80
