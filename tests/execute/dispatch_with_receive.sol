// The selectors of `a295` and `b262` end in a zero byte, so three bytes of calldata read as them.
// Less than four zero bytes read as the selector zero, as empty calldata does.
contract C {
    event Received(uint256 value);
    receive() external payable { emit Received(msg.value); }
    function a295() external pure returns (uint256) { return 295; }
    function b262(uint8 a) external pure returns (uint256) { return a; }
    function pay(address a) external payable returns (address) { return a; }
// repeat 20: function get#(address a) external pure returns (uint256) { return uint160(a) + #; }
}
// ----
// a295() -> 295
// a295() value:1 -> revert
// raw hex:0b5993 -> revert
// raw hex:0b599300 -> 295
// b262(uint8) 7 -> 7
// b262(uint8) 256 -> revert
// raw hex:f9b3e0 -> revert
// raw hex:f9b3e000 -> revert
// raw ->
//   log 0xa8142743f8f70a4c26f3691cf4ed59718381fb2f18070ec52be1f1022d855557 | 0
// raw value:3 ->
//   log 0xa8142743f8f70a4c26f3691cf4ed59718381fb2f18070ec52be1f1022d855557 | 3
// raw hex:00 -> revert
// raw hex:00000000 -> revert
// raw hex:00000000 1 value:1 -> revert
// pay(address) 5 value:1 -> 5
// pay(address) -1 -> revert
// get0(address) 1 -> 1
// get19(address) 1 -> 20
// get19(address) 1 value:1 -> revert
// get19(address) -> revert
// raw hex:12345678 1 -> revert
// raw hex:ffffffff 1 -> revert
