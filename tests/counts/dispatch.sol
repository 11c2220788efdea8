// runs: 1000000
// counts: JUMPI
// For the last case of a bucket, one jump tests the selector, the value, the size and the argument.
contract C {
    function a295() external pure returns (uint256) { return 295; }
// repeat 8: function get#(address a) external pure returns (uint256) { return uint160(a) ^ #; }
}
// ----
// get0(address) 1 -> 1
//   JUMPI 2
// get7(address) 2 -> 5
//   JUMPI 1
// get7(address) 2 value:1 -> revert
//   JUMPI 1
// get7(address) -1 -> revert
//   JUMPI 1
// get7(address) -> revert
//   JUMPI 1
// a295() -> 295
//   JUMPI 3
// a295() value:1 -> revert
//   JUMPI 3
// raw hex:0b5993 -> revert
//   JUMPI 2
// raw hex:12345678 1 -> revert
//   JUMPI 1
// raw value:1 -> revert
//   JUMPI 1
