// counts: SLOAD SSTORE
contract C {
    uint i;
    uint64 a;
    uint64 b;
    uint128 c;
    function readTwice() external view returns (uint) { return i * 3 + i; }
    function readAroundCall() external returns (uint r) { r = i; this.overwritten(); r += i; }
    function overwritten() external { i = 1; i = 2; }
    function callBetween() external { i = 3; this.readTwice(); i = 4; }
    function exitBetween(bool leaves) external { i = 5; if (leaves) assembly { stop() } i = 6; }
    function addTwice() external { i += 10; i += 10; }
    function nearlyFull() external { i = type(uint).max - 15; }
    function fields() external { a += 1; b += 2; c += a; }
}
// ----
// readTwice() -> 0
//   SLOAD 1, SSTORE 0
// readAroundCall() -> 2
//   SLOAD 2, SSTORE 0
// overwritten() ->
//   SLOAD 0, SSTORE 1
// callBetween() ->
//   SLOAD 0, SSTORE 2
// exitBetween(bool) 1 ->
//   SLOAD 0, SSTORE 1
// exitBetween(bool) 0 ->
//   SLOAD 0, SSTORE 2
// addTwice() ->
//   SLOAD 1, SSTORE 2
// nearlyFull() ->
//   SLOAD 0, SSTORE 1
// addTwice() -> revert hex:4e487b71 17
//   SLOAD 1, SSTORE 1
// fields() ->
//   SLOAD 1, SSTORE 2
