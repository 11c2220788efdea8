// counts: SHL SSTORE
contract C {
    uint8[40] source;
    uint8[40] same;
    uint16[40] wider;
    function bySlot() external { same = source; }
    function byElement() external { wider = source; }
}
// ----
// bySlot() ->
//   SHL 0, SSTORE 2
// byElement() ->
//   SHL 40, SSTORE 3
