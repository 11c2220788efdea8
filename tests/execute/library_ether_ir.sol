// settings: {"viaIR": true}
library C {}
// ----
// constructor value:1 -> revert
