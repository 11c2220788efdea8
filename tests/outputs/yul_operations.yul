// outputs: irOptimized evm.assembly evm.legacyAssembly
// language: Yul
// settings: {"evmVersion": "london", "optimizer": {"enabled": true}, "debug": {"debugInfo": []}}
object "Outer" {
    code {
        setimmutable(memoryguard(128), "owner", difficulty())
        sstore(linkersymbol("math.sol:Math"), verbatim_1i_1o(hex"600202", dataoffset("table")))
        sstore(datasize("Outer"), dataoffset("Outer"))
        return(dataoffset("1 inner"), datasize("1 inner"))
    }
    object "1 inner" {
        code { sstore(0, loadimmutable("owner")) }
    }
    data "table" hex"0102"
    data ".metadata" hex"c0de"
}
// ----
// Outer irOptimized:
// object "Outer" {
//     code {
//         let e0 := difficulty()
//         let e1 := memoryguard(128)
//         setimmutable(e1, "owner", e0)
//         let e2 := dataoffset("data_1")
//         let e3 := verbatim_1i_1o(hex"600202", e2)
//         let e4 := linkersymbol("math.sol:Math")
//         sstore(e4, e3)
//         let e5 := dataoffset("Outer")
//         let e6 := datasize("Outer")
//         sstore(e6, e5)
//         let e7 := datasize("f1_inner_0")
//         let e8 := dataoffset("f1_inner_0")
//         return(e8, e7)
//     }
//     object "f1_inner_0" {
//         code {
//             let e0 := loadimmutable("owner")
//             sstore(0, e0)
//             stop()
//         }
//     }
//     data "data_1" hex"0102"
//     data ".metadata" hex"c0de"
// }
// Outer evm.assembly:
//   prevrandao
//   0x80
//   assignImmutable("owner")
//   dataOffset(sub_1)
//   verbatimbytecode_600202
//   linkerSymbol("math.sol:Math")
//   sstore
//   dataOffset(self)
//   bytecodeSize
//   sstore
//   dataSize(sub_0)
//   dataOffset(sub_0)
//   return
//
// sub_0: assembly {
//       immutable("owner")
//       0x00
//       sstore
//       stop
// }
//
// sub_1: 0x0102
//
// sub_2: 0xc0de
// Outer evm.legacyAssembly:
// {
//   ".code": [
//     {"begin":247,"end":259,"name":"PREVRANDAO","source":0},
//     {"begin":207,"end":260,"name":"PUSH","source":0,"value":"80"},
//     {"begin":207,"end":260,"name":"ASSIGNIMMUTABLE","source":0,"value":"owner"},
//     {"begin":307,"end":355,"name":"PUSH [$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000001"},
//     {"begin":307,"end":355,"name":"VERBATIM","source":0,"value":"600202"},
//     {"begin":276,"end":305,"name":"PUSHLIB","source":0,"value":"math.sol:Math"},
//     {"begin":269,"end":356,"name":"SSTORE","source":0},
//     {"begin":365,"end":411,"name":"PUSH","source":0,"value":"0"},
//     {"begin":365,"end":411,"name":"PUSHSIZE","source":0},
//     {"begin":365,"end":411,"name":"SSTORE","source":0},
//     {"begin":420,"end":470,"name":"PUSH #[$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":420,"end":470,"name":"PUSH [$]","source":0,"value":"0000000000000000000000000000000000000000000000000000000000000000"},
//     {"begin":420,"end":470,"name":"RETURN","source":0}
//   ],
//   ".data": {
//     "0": {
//       ".code": [
//         {"begin":525,"end":547,"name":"PUSHIMMUTABLE","source":0,"value":"owner"},
//         {"begin":515,"end":548,"name":"PUSH","source":0,"value":"0"},
//         {"begin":515,"end":548,"name":"SSTORE","source":0},
//         {"begin":513,"end":550,"name":"STOP","source":0}
//       ]
//     },
//     "1": "0102",
//     "2": "c0de"
//   },
//   "sourceList": ["main"]
// }
