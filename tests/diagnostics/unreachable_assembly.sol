// An assembly block counts only through its statements, and a function definition is one of them.
function skipped() pure {
    return;
    assembly {}
}
function late() pure {
    return;
    assembly { function idle() {} pop(1) }
}
function fail(bool flag) pure {
    assembly {
        if flag { function early() {} revert(0, 0) }
        revert(0, size())
        function size() -> count { count := 4 }
    }
}
// ----
// [5740] Warning: This code can never run.
//  --> main:8:16:
//   |
// 8 |     assembly { function idle() {} pop(1) }
//   |                ^^^^^^^^^^^^^^^^^^^^^^^^^
// [5740] Warning: This code can never run.
//   --> main:14:9:
//    |
// 14 |         function size() -> count { count := 4 }
//    |         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
