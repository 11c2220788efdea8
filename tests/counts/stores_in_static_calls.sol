// counts: SSTORE TSTORE
// The first write of a call is what fails in a static call, so it goes or moves only if no revert with data can overtake it.
contract C {
    error Refused();
    event Started();
    uint x;
    uint y;

    function reasonBetween(uint a) external { x = 1; require(a < 9, "large"); x = 2; }
    function noDataBetween(uint a) external { x = 1; require(a < 9); x = 2; }
    function otherStoreFirst(uint a) external { y = 1; x = 1; require(a < 9, "large"); x = 2; }
    function otherStoreNext(uint a) external { x = 1; y = 1; require(a < 9, "large"); x = 2; }
    function logOnEveryPath(uint a) external { if (a > 4) emit Started(); else y = 3; x = 1; require(a < 9, "large"); x = 2; }
    function logOnOnePath(uint a) external { if (a > 4) emit Started(); x = 1; require(a < 9, "large"); x = 2; }

    function beforeError() external { x = 1; y = 2; assembly { tstore(0, 1) } revert Refused(); }
    function beforeNoData() external { x = 1; y = 2; revert(); }

    function loopWithoutChecks(uint n) external { for (uint i; i < n; i++) { unchecked { x += i; } } }
    function loopWithChecks(uint n) external { for (uint i; i < n; i++) x += i; }
    function loopAfterStore(uint n) external { y = n; for (uint i; i < n; i++) x += i; }
}
// ----
// reasonBetween(uint256) 1 ->
//   SSTORE 2, TSTORE 0
// noDataBetween(uint256) 1 ->
//   SSTORE 1, TSTORE 0
// otherStoreFirst(uint256) 1 ->
//   SSTORE 2, TSTORE 0
// otherStoreNext(uint256) 1 ->
//   SSTORE 2, TSTORE 0
// logOnEveryPath(uint256) 1 ->
//   SSTORE 2, TSTORE 0
// logOnOnePath(uint256) 1 ->
//   SSTORE 2, TSTORE 0
// beforeError() -> revert hex:8ac5ff0b
//   SSTORE 1, TSTORE 0
// beforeNoData() -> revert
//   SSTORE 0, TSTORE 0
// loopWithoutChecks(uint256) 6 ->
//   SSTORE 1, TSTORE 0
// loopWithChecks(uint256) 6 ->
//   SSTORE 2, TSTORE 0
// loopAfterStore(uint256) 6 ->
//   SSTORE 2, TSTORE 0
