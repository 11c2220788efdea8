pragma experimental next;
type Path is bytes;
// case: 20401
type A is B; type B is A;
// case: 20402
function f(bytes memory b) pure { Path(b); }
// case: 20403
function f(Path memory p) pure returns (uint) { return p.length; }
// case: 20403
function f(Path memory p) pure { p[0]; }
// ----
// [20401] TypeError: A type wraps a built-in value type or a reference type. For anything else use a struct.
//  --> main:3:11:
//   |
// 3 | type A is B; type B is A;
//   |           ^
// [20402] TypeError: `bytes memory` does not convert to `Path memory`. Use `wrap` or `unwrap`.
//  --> main:3:35:
//   |
// 3 | function f(bytes memory b) pure { Path(b); }
//   |                                   ^^^^^^^
// [20403] TypeError: `Path memory` has no member `length`; `unwrap` it first.
//  --> main:3:56:
//   |
// 3 | function f(Path memory p) pure returns (uint) { return p.length; }
//   |                                                        ^^^^^^^^
// [20403] TypeError: `Path memory` has no `[]`. Bind one with `using {f as []}`, or `unwrap` the value.
//  --> main:3:34:
//   |
// 3 | function f(Path memory p) pure { p[0]; }
//   |                                  ^^^^
