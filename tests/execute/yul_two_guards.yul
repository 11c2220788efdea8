// language: Yul
// Guards that disagree reserve nothing, so no spill slot may lie at either.
object "C" {
    code {
        datacopy(0, dataoffset("Runtime"), datasize("Runtime"))
        return(0, datasize("Runtime"))
    }
    object "Runtime" {
        code {
            let high := memoryguard(0x100)
            let low := memoryguard(0x80)
            let a := calldataload(0)
            let b := add(calldataload(32), 1)
            let c := add(calldataload(64), 2)
            let d := add(calldataload(96), 3)
            let e := add(calldataload(128), 4)
            for { let at := low } lt(at, 0x400) { at := add(at, 32) } { mstore(at, 1000) }
            mstore(0, add(add(add(a, b), add(c, d)), add(e, mload(high))))
            mstore(32, add(mul(mul(b, c), mul(d, e)), a))
            return(0, 64)
        }
    }
}
// ----
// raw -> 1010 24
