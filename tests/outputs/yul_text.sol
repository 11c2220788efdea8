// outputs: ir irOptimized
// settings: {"optimizer": {"enabled": true}, "metadata": {"appendCBOR": false}}
contract C {
    uint256 immutable limit = block.number;
    function count(uint256 from) external view returns (uint256 steps) {
        for (uint256 n = from; n < limit; n = next(n)) {
            if (n == 7) break;
            steps++;
        }
    }
    function next(uint256 n) internal pure returns (uint256) { return n % 2 == 0 ? n + 1 : next(n - 1) + 2; }
}
// ----
// C ir:
// object "C" {
//     code {
//         let e0 := add(memoryguard(128), 32)
//         mstore(64, e0)
//         let e2 := callvalue()
//         if e2 { revert(0, 0) }
//         let e3 := number()
//         let e4 := memoryguard(128)
//         mstore(e4, e3)
//         let e5 := add(memoryguard(128), 32)
//         let e6 := datasize("C_deployed_0")
//         let e7 := dataoffset("C_deployed_0")
//         codecopy(e5, e7, e6)
//         let e8 := memoryguard(128)
//         let e9 := mload(e8)
//         setimmutable(e5, "4", e9)
//         return(e5, e6)
//     }
//     object "C_deployed_0" {
//         code {
//             let e0 := callvalue()
//             if e0 { revert(0, 0) }
//             let e2 := calldataload(0)
//             let e4 := shr(224, e2)
//             switch e4
//             case 0x3b3546c8 {
//                 count_1()
//             }
//             revert(0, 0)
//             function count_1() {
//                 let v0 := memoryguard(128)
//                 mstore(64, v0)
//                 let v2 := calldatasize()
//                 let v4 := lt(v2, 36)
//                 if v4 { revert(0, 0) }
//                 let v6 := calldataload(4)
//                 let v7 := count_2(v6)
//                 mstore(0, v7)
//                 return(0, 32)
//             }
//             function count_2(v0) -> r0 {
//                 let v1
//                 let v2
//                 let exit
//                 v1 := v0
//                 v2 := 0
//                 for { } 1 { } {
//                     for { } 1 { } {
//                         let v4 := loadimmutable("4")
//                         let v5 := lt(v1, v4)
//                         if iszero(v5) {
//                             break
//                         }
//                         let v7 := eq(v1, 7)
//                         if v7 {
//                             break
//                         }
//                         let v11 := add(v2, 1)
//                         let v12 := lt(v11, v2)
//                         if v12 { panic(0x11) }
//                         let v10 := next_3(v1)
//                         v1 := v10
//                         v2 := v11
//                         exit := 3
//                         break
//                     }
//                     if eq(exit, 3) { exit := 0 continue }
//                     if exit { break }
//                     r0 := v2
//                     leave
//                 }
//             }
//             function next_3(v0) -> r0 {
//                 let v1
//                 for { } 1 { } {
//                     let v3 := mod(v0, 2)
//                     let v4 := iszero(v3)
//                     if v4 {
//                         let v10 := add(v0, 1)
//                         let v11 := lt(v10, v0)
//                         if v11 { panic(0x11) }
//                         v1 := v10
//                         break
//                     }
//                     let v12 := lt(v0, 1)
//                     if v12 { panic(0x11) }
//                     let v13 := sub(v0, 1)
//                     let v8 := next_3(v13)
//                     let v14 := add(v8, 2)
//                     let v15 := lt(v14, v8)
//                     if v15 { panic(0x11) }
//                     v1 := v14
//                     break
//                 }
//                 r0 := v1
//                 leave
//             }
//             function panic(code) {
//                 mstore(0, 0x4e487b71)
//                 mstore(32, code)
//                 revert(28, 36)
//             }
//         }
//     }
// }
// C irOptimized:
// object "C" {
//     code {
//         let e7 := add(memoryguard(128), 32)
//         let e3 := callvalue()
//         if e3 { revert(0, 0) }
//         let e4 := number()
//         let e5 := datasize("C_deployed_0")
//         let e6 := dataoffset("C_deployed_0")
//         codecopy(e7, e6, e5)
//         setimmutable(e7, "4", e4)
//         return(e7, e5)
//     }
//     object "C_deployed_0" {
//         code {
//             let e0 := callvalue()
//             let e2 := calldataload(0)
//             let e4 := shr(224, e2)
//             let e8 := xor(0x3b3546c8, e4)
//             let e9 := or(e8, e0)
//             if e9 { revert(0, 0) }
//             count_1()
//             function count_1() {
//                 let v0
//                 let v1
//                 let v2 := memoryguard(128)
//                 let v4 := calldatasize()
//                 let v6 := lt(v4, 36)
//                 if v6 { revert(0, 0) }
//                 mstore(64, v2)
//                 let v8 := calldataload(4)
//                 v0 := v8
//                 v1 := 0
//                 for { } 1 { } {
//                     let v10 := loadimmutable("4")
//                     let v11 := lt(v0, v10)
//                     if iszero(v11) {
//                         mstore(0, v1)
//                         return(0, 32)
//                     }
//                     let v13 := eq(7, v0)
//                     if v13 {
//                         mstore(0, v1)
//                         return(0, 32)
//                     }
//                     let v16 := add(1, v1)
//                     let v17 := next_2(v0)
//                     v0 := v17
//                     v1 := v16
//                     continue
//                 }
//             }
//             function next_2(v0) -> r0 {
//                 let v2 := and(1, v0)
//                 if v2 {
//                     let v3 := sub(v0, 1)
//                     let v4 := next_2(v3)
//                     let v8 := add(2, v4)
//                     let v9 := lt(v8, 2)
//                     if v9 { panic(0x11) }
//                     r0 := v8
//                     leave
//                 }
//                 let v7 := add(1, v0)
//                 r0 := v7
//                 leave
//             }
//             function panic(code) {
//                 mstore(0, 0x4e487b71)
//                 mstore(32, code)
//                 revert(28, 36)
//             }
//         }
//     }
// }
