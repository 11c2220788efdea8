pragma experimental next;
struct B { uint[4] xs; }
function get(B memory b, uint k) pure returns (uint) { return b.xs[k]; }
function set(B memory b, uint k, uint v) pure { b.xs[k] = v; }
// case: 20501
function add(B memory a, uint) view returns (uint) { return a.xs[block.number]; } using {add as +} for B global;
// case: 20502
using {get as <} for B global;
// case: 20503
using {get as [], set as []=} for B global; contract C { B b; function f() external { b[0] = 1; } }
// case: 20504
using {get as [], set as []=} for B global; function f(B memory b) pure { delete b[0]; }
// case: 20505
using {get as []} for B global; function f(B memory b) pure { b[0] = 1; }
// case: 20506
function peek(B memory, bool) pure returns (uint) { return 0; } using {get as [], peek as []} for B global;
// ----
// [20501] TypeError: Only `[]` and `[]=` may touch the state. Mark the function of `+` as `pure`.
//  --> main:5:90:
//   |
// 5 | function add(B memory a, uint) view returns (uint) { return a.xs[block.number]; } using {add as +} for B global;
//   |                                                                                          ^^^
// [20502] TypeError: The function of `<` must return a `bool`.
//  --> main:5:8:
//   |
// 5 | using {get as <} for B global;
//   |        ^^^
// [20503] TypeError: `[]=` takes `B memory`, so it would write to a copy. Copy the value to a variable, change that, and assign it back.
//  --> main:5:87:
//   |
// 5 | using {get as [], set as []=} for B global; contract C { B b; function f() external { b[0] = 1; } }
//   |                                                                                       ^^^^^^^^
// [20504] TypeError: `[]=` stands only for an assignment of its own. Write `c[k] = value;`.
//  --> main:5:82:
//   |
// 5 | using {get as [], set as []=} for B global; function f(B memory b) pure { delete b[0]; }
//   |                                                                                  ^^^^
// [20505] TypeError: `B memory` has no `[]=`. Bind one with `using {f as []=}`.
//  --> main:5:63:
//   |
// 5 | using {get as []} for B global; function f(B memory b) pure { b[0] = 1; }
//   |                                                               ^^^^
// [20506] TypeError: `[]` is bound more than once for this type. Keep one.
//  --> main:5:72:
//   |
// 5 | function peek(B memory, bool) pure returns (uint) { return 0; } using {get as [], peek as []} for B global;
//   |                                                                        ^^^
