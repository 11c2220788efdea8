library C {}
// ----
// constructor value:1
//   legacy ->
//   via IR -> revert
