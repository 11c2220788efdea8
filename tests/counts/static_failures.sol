// counts: STATICCALL
// Each probe calls a writing function statically, and gives whether it succeeded and how many bytes came back.
contract C {
    error Refused(uint code);
    uint x;
    uint64 low;
    uint64 high;
    uint transient t;

    function refuse(uint a) internal pure { if (a > 2) revert Refused(a); if (a > 1) revert Refused(a * a); }

    function storeThenError(uint a) external { x = a; revert Refused(a); }
    function twoStoresThenError(uint a) external { t = a; x = a; revert Refused(a); }
    function errorBetweenStores(uint a) external { x = 1; if (a > 0) revert Refused(a); x = 2; }
    function calleeBetweenStores(uint a) external { t = 1; refuse(a); refuse(a + 1); t = 2; }
    function panicBetweenFields(uint a) external { low = 1; high = uint64(7 / a); }
    function storeOnOnePath(uint a) external { if (a == 1) t = 1; x = 1; require(a > 5, "small"); x = 2; }
    function panicInLaterIteration(uint a) external { for (uint i; i < a; i++) x += 1 - i; }
    function errorInLaterIteration(uint a) external { for (uint i; i < a; i++) { if (i == 2) revert Refused(i); t = i; } }
    function errorBeforeFirstStore(uint a) external { for (uint i; i < 9 + a; i++) { if (i == a) revert Refused(i); x += i; } }

    function probe(bytes4 selector, uint a) internal view returns (bool, uint) {
        (bool ok, bytes memory data) = address(this).staticcall{gas: 100000}(abi.encodeWithSelector(selector, a));
        return (ok, data.length);
    }

    function probeStoreThenError() external view returns (bool, uint) { return probe(this.storeThenError.selector, 1); }
    function probeTwoStores() external view returns (bool, uint) { return probe(this.twoStoresThenError.selector, 1); }
    function probeErrorBetween() external view returns (bool, uint) { return probe(this.errorBetweenStores.selector, 1); }
    function probeCallee() external view returns (bool, uint) { return probe(this.calleeBetweenStores.selector, 3); }
    function probeFields() external view returns (bool, uint) { return probe(this.panicBetweenFields.selector, 0); }
    function probeOnePath() external view returns (bool, uint) { return probe(this.storeOnOnePath.selector, 2); }
    function probeLaterPanic(uint a) external view returns (bool, uint) { return probe(this.panicInLaterIteration.selector, a); }
    function probeLaterError() external view returns (bool, uint) { return probe(this.errorInLaterIteration.selector, 4); }
    function probeFirst(uint a) external view returns (bool, uint) { return probe(this.errorBeforeFirstStore.selector, a); }
}
// ----
// probeStoreThenError() -> 0 0
//   STATICCALL 1
// probeTwoStores() -> 0 0
//   STATICCALL 1
// probeErrorBetween() -> 0 0
//   STATICCALL 1
// probeCallee() -> 0 0
//   STATICCALL 1
// probeFields() -> 0 0
//   STATICCALL 1
// probeOnePath() -> 0 0
//   STATICCALL 1
// probeLaterPanic(uint256) 4 -> 0 0
//   STATICCALL 1
// probeLaterPanic(uint256) 0 -> 1 0
//   STATICCALL 1
// probeLaterError() -> 0 0
//   STATICCALL 1
// probeFirst(uint256) 0 -> 0 36
//   STATICCALL 1
// probeFirst(uint256) 1 -> 0 0
//   STATICCALL 1
