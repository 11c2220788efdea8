// language: Yul
// Code that writes over the memory that it has guarded works with solc, so no spill slot may lie there.
object "C" {
    code { datacopy(0, dataoffset("R"), datasize("R")) return(0, datasize("R")) }
    object "R" {
        code {
            mstore(0x40, memoryguard(0x80))
            let a := add(sload(0), 1) let b := add(sload(1), 2) let c := add(sload(2), 3)
            let d := add(sload(3), 4) let e := add(sload(4), 5) let f := add(sload(5), 6)
            calldatacopy(0, calldatasize(), 0x300)
            if calldatasize() { log4(0, 0, a, b, c, d) }
            log4(0, 0, e, f, a, b)
        }
    }
}
// ----
// raw 1 ->
//   log 1 2 3 4 |
//   log 5 6 1 2 |
