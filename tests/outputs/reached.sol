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
