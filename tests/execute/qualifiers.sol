import "units" as U;
// Each function gives the calls of `t` in their order. The first runs within a qualifier.
contract C {
    uint256 trace;
    function t(uint256 digit) internal returns (uint256) { trace = trace * 10 + digit; return digit; }
    function c() internal returns (bool) { return t(1) == 1; }
    modifier fresh() { trace = 0; _; }

    function errorSelector() external fresh returns (uint256) { (c() ? U : U).Late.selector; return trace; }
    function eventSelector() external fresh returns (uint256) { (c() ? U : U).Tick.selector; return trace; }
    function member() external fresh returns (uint256) { (c() ? U : U).Day.Tue; return trace; }
    function freeCall() external fresh returns (uint256) { (c() ? U : U).double(t(2)); return trace; }
    function libraryConstant() external fresh returns (uint256) { (c() ? U : U).Clock.HOURS; return trace; }
    function structValue() external fresh returns (uint256) { (c() ? U : U).Span(t(2)); return trace; }
    function conversion() external fresh returns (uint256) { (c() ? U : U).Day(t(0)); return trace; }
    function wrapped() external fresh returns (uint256) { (c() ? U : U).Hour.wrap(t(2)); return trace; }
    function info() external fresh returns (uint256) { type((c() ? U : U).Day).max; return trace; }
    function decoded() external fresh returns (uint256) {
        abi.decode(abi.encode(t(2)), ((c() ? U : U).Hour[1]));
        return trace;
    }
    function raised() external fresh { require(t(2) == 0, ((c() ? U : U).Late(trace))); }
}
// file: units
error Late(uint256);
event Tick();
enum Day { Mon, Tue }
struct Span { uint256 length; }
type Hour is uint256;
function double(uint256 x) pure returns (uint256) { return 2 * x; }
library Clock {
    uint256 constant HOURS = 24;
}
// ----
// errorSelector() -> 1
// eventSelector() -> 1
// member() -> 1
// freeCall()
//   legacy -> 21
//   via IR -> 12
// libraryConstant()
//   legacy -> 0
//   via IR -> 1
// structValue()
//   legacy -> 2
//   via IR -> 12
// conversion()
//   legacy -> 0
//   via IR -> 10
// wrapped()
//   legacy -> 2
//   via IR -> 12
// info()
//   legacy -> 0
//   via IR -> 1
// decoded()
//   legacy -> 2
//   via IR -> 21
// raised() -> revert hex:3ce7fa97 21
