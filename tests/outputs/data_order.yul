// language: Yul
// outputs: evm.bytecode.object
// After the code come the objects in the order of the source (a1, b1), the inner objects (a3, a2), the data in the
// order of its hashes (d5, d2, d1), and the metadata. Twins share one copy. What has no offset taken is left out (ff).
object "C" {
    code {
        sstore(0, dataoffset("one"))
        sstore(1, dataoffset("two"))
        sstore(2, dataoffset("five"))
        sstore(3, dataoffset("one again"))
        sstore(4, dataoffset("First.Early"))
        sstore(5, dataoffset("First.Late"))
        sstore(6, dataoffset("Twin"))
        sstore(7, dataoffset("Second"))
        sstore(8, dataoffset("First"))
        sstore(9, datasize("Measured"))
        sstore(10, datasize("measured"))
        pop(dataoffset("dropped"))
        function neverCalled() { sstore(0, dataoffset("dropped")) }
    }
    data "one" hex"d1d1d1"
    data ".metadata" hex"eeeeee"
    data "two" hex"d2d2d2"
    data "five" hex"d5d5d5"
    data "one again" hex"d1d1d1"
    data "measured" hex"ffffff"
    data "dropped" hex"ffffffff"
    object "First" {
        code { sstore(0, 0xa1a1a1) }
        object "Early" { code { sstore(0, 0xa2a2a2) } }
        object "Late" { code { sstore(0, 0xa3a3a3) } }
    }
    object "Measured" { code { sstore(0, 0xffffff) } }
    object "Second" { code { sstore(0, 0xb1b1b1) } }
    object "Twin" { code { sstore(0, 0xb1b1b1) } }
}
// ----
// C evm.bytecode.object:
// 605a5f5560576001556054600255605a600355604d6004556046600555603f600655603f600755603860085560076009556003600a5500fe62a1a1a15f550062b1b1b15f550062a3a3a35f550062a2a2a25f5500d5d5d5d2d2d2d1d1d1eeeeee
