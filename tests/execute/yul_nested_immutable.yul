// language: Yul
// `setimmutable` patches the child, and no other object that loads the same name.
object "C" {
    code {
        let size := datasize("A")
        datacopy(0x100, dataoffset("A"), size)
        setimmutable(0x100, "x", 7)
        sstore(0, gt(datasize("A.B.D"), 0))
        return(0x100, size)
    }
    object "Unused" { code { function unused() -> r { r := loadimmutable("x") } } }
    object "A" {
        code {
            mstore(0, loadimmutable("x"))
            mstore(32, add(calldatasize(), 0x1122334455667788))
            mstore(64, gt(datasize("B"), 0))
            return(0, 96)
        }
        object "B" {
            code { datacopy(0, dataoffset("D"), datasize("D")) setimmutable(0, "x", 9) setimmutable(0, "y", 1) return(0, datasize("D")) }
            object "D" {
                code { sstore(calldataload(0), calldataload(32)) sstore(calldataload(64), loadimmutable("y")) mstore(0, loadimmutable("x")) return(0, 32) }
            }
        }
    }
}
// ----
// raw 1 -> 7 0x11223344556677a8 1
