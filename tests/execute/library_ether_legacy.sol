// settings: {"viaIR": false}
library C {}
// ----
// constructor value:1 ->
