// Comparing an address with a number shows where the heap is, whichever of the two comes first.
contract C {
    function numberBelowAddress(bytes memory a, uint256 n) external pure returns (bool r) { assembly { r := lt(n, a) } }
    function addressBelowNumber(bytes memory a, uint256 n) external pure returns (bool r) { assembly { r := lt(a, n) } }
    function numberAboveAddress(bytes memory a, uint256 n) external pure returns (bool r) { assembly { r := gt(n, a) } }
    function addressAboveNumber(bytes memory a, uint256 n) external pure returns (bool r) { assembly { r := gt(a, n) } }
    function numberIsAddress(bytes memory a, uint256 n) external pure returns (bool r) { assembly { r := eq(n, a) } }
    function addressIsNumber(bytes memory a, uint256 n) external pure returns (bool r) { assembly { r := eq(a, n) } }
    function twoObjects(bytes memory a, bytes memory b) external pure returns (bool r) { assembly { r := lt(a, b) } }
    function oneObject(bytes memory a) external pure returns (bool r) { assembly { r := lt(a, add(a, mload(a))) } }
    function twoNumbers(uint256 m, uint256 n) external pure returns (bool r) { assembly { r := lt(m, n) } }
}
// ----
// numberBelowAddress: exposed, with the heap at 0x80
// addressBelowNumber: exposed, with the heap at 0x80
// numberAboveAddress: exposed, with the heap at 0x80
// addressAboveNumber: exposed, with the heap at 0x80
// numberIsAddress: exposed, with the heap at 0x80
// addressIsNumber: exposed, with the heap at 0x80
// twoObjects: exposed, with the heap at 0x80
// oneObject: bounded
// twoNumbers: bounded
