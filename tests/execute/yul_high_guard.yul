// language: Yul
// An address near a high guard does not wrap at 32 bits.
object "C" {
    code {
        datacopy(0, dataoffset("Runtime"), datasize("Runtime"))
        return(0, datasize("Runtime"))
    }
    object "Runtime" {
        code {
            mstore(0, add(memoryguard(0xfffffff0), 0x30))
            return(0, 32)
        }
    }
}
// ----
// raw -> 0x100000020
