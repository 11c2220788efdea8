import "middle";
import {Far} from "middle";
function overloaded(bool) pure {}
contract C is Far, Renamed {
    function f() external pure { overloaded(1); overloaded(true); Module.overloaded(2); Faar; Unseen; }
}
// file: middle
import "far";
import "far" as Module;
import {Other as Renamed} from "apart";
// file: far
contract Far {}
function overloaded(uint256) pure {}
// file: apart
contract Other {}
contract Unseen {}
// ----
// [7576] DeclarationError: `Faar` is not declared, or not visible here. Did you mean `Far`?
//  --> main:5:89:
//   |
// 5 |     function f() external pure { overloaded(1); overloaded(true); Module.overloaded(2); Faar; Unseen; }
//   |                                                                                         ^^^^
// [7576] DeclarationError: `Unseen` is not declared, or not visible here.
//  --> main:5:95:
//   |
// 5 |     function f() external pure { overloaded(1); overloaded(true); Module.overloaded(2); Faar; Unseen; }
//   |                                                                                               ^^^^^^
