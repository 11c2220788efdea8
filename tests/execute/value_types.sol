// ewasm: tload
type Price is int64;
using {plus as +, less as <} for Price global;
function plus(Price a, Price b) pure returns (Price) { return Price.wrap(Price.unwrap(a) + Price.unwrap(b)); }
function less(Price a, Price b) pure returns (bool) { return Price.unwrap(a) < Price.unwrap(b); }
contract C layout at erc7201("example") {
    Price transient last;
    uint256 first;
    function f(Price a) external returns (Price, bool, uint256 slot) {
        last = a + a;
        assembly { slot := first.slot }
        return (last, last < a, slot);
    }
}
// ----
// f(int64) -4 -> -8 1 0x6fc9cbfa4634a131db25e2819030a9438b524a0769cb5fb6dd09a2846ba97900
