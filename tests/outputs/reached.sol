// outputs: abi userdoc
import {Named as Alias} from "named";
error OfBase();
error OfAttached();
library Checks { function check(bool) internal pure { revert OfAttached(); } }
contract Base { function f() public virtual { revert OfBase(); } }
// A function that is only named counts as reached, and documentation is inherited through an alias.
contract C is Base, Alias {
    using Checks for bool;
    /// @inheritdoc Alias
    function f() public pure override(Base, Alias) { true.check; Base.f.selector; }
}
// file: named
interface Named {
    /// @notice From another file.
    function f() external;
}
// ----
// Base abi:
// [{"inputs":[],"name":"OfBase","type":"error"},{"inputs":[],"name":"f","outputs":[],"stateMutability":"nonpayable","type":"function"}]
// Base userdoc:
// {"kind":"user","methods":{},"version":1}
// C abi:
// [
//   {"inputs":[],"name":"OfAttached","type":"error"},
//   {"inputs":[],"name":"OfBase","type":"error"},
//   {"inputs":[],"name":"f","outputs":[],"stateMutability":"pure","type":"function"}
// ]
// C userdoc:
// {"kind":"user","methods":{"f()":{"notice":"From another file."}},"version":1}
// Checks abi:
// []
// Checks userdoc:
// {"kind":"user","methods":{},"version":1}
// Named abi:
// [{"inputs":[],"name":"f","outputs":[],"stateMutability":"nonpayable","type":"function"}]
// Named userdoc:
// {"kind":"user","methods":{"f()":{"notice":"From another file."}},"version":1}
