// settings: {"debug": {"revertStrings": "debug"}}
contract C {
    function plain() external {}
}
// ----
// raw value:1
//   legacy -> revert hex:08c379a0 32 34 "Ether sent to non-payable functi" "on"
//   via IR -> revert hex:08c379a0 32 53 "Contract does not have fallback " "nor receive functions"
// raw hex:12345678 value:1
//   legacy -> revert hex:08c379a0 32 34 "Ether sent to non-payable functi" "on"
//   via IR -> revert hex:08c379a0 32 53 "Contract does not have fallback " "nor receive functions"
// plain() value:1 -> revert hex:08c379a0 32 34 "Ether sent to non-payable functi" "on"
// raw -> revert hex:08c379a0 32 53 "Contract does not have fallback " "nor receive functions"
