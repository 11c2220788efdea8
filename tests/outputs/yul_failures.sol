// outputs: irOptimized
// settings: {"optimizer": {"enabled": true}, "metadata": {"appendCBOR": false}}
contract C {
    fallback() external {
        C2(msg.sender).f();
        assert(block.number > 0);
    }
}
interface C2 { function f() external; }
// ----
// C irOptimized:
// object "C" {
//     code {
//         let e0 := memoryguard(128)
//         mstore(64, e0)
//         let e2 := callvalue()
//         if e2 { revert(0, 0) }
//         let e3 := datasize("C_deployed_0")
//         let e4 := dataoffset("C_deployed_0")
//         codecopy(0, e4, e3)
//         return(0, e3)
//     }
//     object "C_deployed_0" {
//         code {
//             let e0 := callvalue()
//             if e0 { revert(0, 0) }
//             let e1 := caller()
//             mstore(0, 0x26121ff0)
//             let e4 := extcodesize(e1)
//             let e5 := iszero(e4)
//             if e5 { revert(0, 0) }
//             let e6 := gas()
//             let e9 := call(e6, e1, 0, 28, 4, 0, 0)
//             let e10 := iszero(e9)
//             if e10 { pass_on_failure() }
//             let e11 := number()
//             let e12 := iszero(e11)
//             if e12 { panic(0x01) }
//             stop()
//             function panic(code) {
//                 mstore(0, 0x4e487b71)
//                 mstore(32, code)
//                 revert(28, 36)
//             }
//             function pass_on_failure() {
//                 returndatacopy(0, 0, returndatasize())
//                 revert(0, returndatasize())
//             }
//         }
//     }
// }
// C2 irOptimized:
//
