// outputs: evm.assembly evm.deployedBytecode.sourceMap
// settings: {"optimizer": {"enabled": true}}
contract C {
    mapping(address => uint256) balances;
    function take(uint256 amount) external { balances[msg.sender] -= amount; }
}
// ----
// C evm.assembly:
//     /* "main":102:237 */
//   0x80
//   0x40
//   mstore
//   callvalue
//   tag_1
//   jumpi
//   dataSize(sub_0)
//   dataOffset(sub_0)
//   0x00
//   codecopy
//   dataSize(sub_0)
//   0x00
//   return
// tag_1:
//   0x00
//   0x00
//   revert
//
// sub_0: assembly {
//         /* "main":102:237 */
//       0x00
//       calldataload
//       0xe0
//       shr
//       0x4fd9efc4
//       xor
//       callvalue
//       or
//       tag_1
//       jumpi
//         /* "main":161:235 */
//       0x24
//       calldatasize
//       lt
//       tag_1
//       jumpi
//         /* "main":161:235 */
//       0x04
//       calldataload
//         /* "main":202:222 */
//       caller
//       0x00
//       mstore
//       0x40
//       0x00
//       keccak256
//         /* "main":202:232 */
//       dup1
//       sload
//       dup3
//       dup2
//       lt
//       tag_2
//       jumpi
//       swap2
//       dup3
//       sub
//       swap1
//       sstore
//         /* "main":161:235 */
//       stop
//     tag_1:
//       0x00
//       0x00
//       revert
//     tag_2:
//       0x11
//       0x20
//       mstore
//       0x4e487b71
//       0x00
//       mstore
//       0x24
//       0x1c
//       revert
//
//     auxdata: 0xa364697066735822122010718cab3fb51128bba5fa0d458b95c62c29abb2908f748f46833d83219c7bfa64736f6c634300082768666572726f736f6c430003000040
// }
// C evm.deployedBytecode.sourceMap:
// 102:135:0:-:0;;;;;;;;;;161:74;;;-1:-1:-1;;161:74:0;;202:20;;;;;;:30;;;;;;;;;;;;161:74;-1:-1:-1;;;;;;;;;;;;;
