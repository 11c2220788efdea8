// outputs: irOptimized
// language: Yul
// settings: {"optimizer": {"enabled": true}}
{
    // The inner loop swaps two variables, and `leave` is a jump out of both loops.
    function search(limit) -> a, b {
        for { let i := 0 } lt(i, limit) { i := add(i, 1) } {
            for { } sload(a) { } {
                let old := a
                a := b
                b := old
                if sload(i) { leave }
            }
            a := sload(b)
        }
    }
    let first, second := search(calldataload(0))
    switch first
    case 1 { sstore(0, second) }
    case 2 { log0(0, second) }
    case 5000 { invalid() }
    default { sstore(second, 7) }
    sstore(first, 3)
}
// ----
// object irOptimized:
// object "object" {
//     code {
//         let e0
//         let e1
//         let e2
//         let e3
//         let e4
//         let e5
//         let e6
//         let e7
//         let e9
//         let e12
//         let entry_exit
//         e9 := calldataload(0)
//         e0 := 0
//         e1 := 0
//         e2 := 0
//         for { } 1 { } {
//             for { } 1 { } {
//                 let e10 := lt(e0, e9)
//                 if iszero(e10) {
//                     e6 := e1
//                     e7 := e2
//                     break
//                 }
//                 for { } 1 { } {
//                     let e11 := sload(e1)
//                     if iszero(e11) {
//                         e5 := e2
//                         break
//                     }
//                     e12 := sload(e0)
//                     e3 := e1
//                     e4 := e2
//                     for { } 1 { } {
//                         if e12 {
//                             e6 := e4
//                             e7 := e3
//                             entry_exit := 14
//                             break
//                         }
//                         let e13 := sload(e4)
//                         if iszero(e13) {
//                             e5 := e3
//                             entry_exit := 12
//                             break
//                         }
//                         {
//                             let new_e3 := e4
//                             let new_e4 := e3
//                             e3 := new_e3
//                             e4 := new_e4
//                         }
//                         continue
//                     }
//                     if eq(entry_exit, 12) { entry_exit := 0 break }
//                     if entry_exit { break }
//                 }
//                 if eq(entry_exit, 14) { entry_exit := 0 break }
//                 if entry_exit { break }
//                 let e14 := sload(e5)
//                 let e16 := add(1, e0)
//                 e0 := e16
//                 e1 := e14
//                 e2 := e5
//                 entry_exit := 3
//                 break
//             }
//             if eq(entry_exit, 3) { entry_exit := 0 continue }
//             if entry_exit { break }
//             switch e6
//             case 1 {
//                 sstore(0, e7)
//                 sstore(e6, 3)
//                 stop()
//             }
//             case 2 {
//                 log0(0, e7)
//                 sstore(e6, 3)
//                 stop()
//             }
//             case 0x1388 {
//                 invalid()
//             }
//             sstore(e7, 7)
//             sstore(e6, 3)
//             stop()
//         }
//     }
// }
