// outputs: evm.assembly evm.deployedBytecode.sourceMap
// settings: {"optimizer": {"enabled": true}}
contract C {
    mapping(address => uint256) balances;
    function take(uint256 amount) external { balances[msg.sender] -= amount; }
}
// ----
// C evm.assembly:
// ; C
//   0x80
//   0x40
//   mstore
//   callvalue
//   tag_0
//   jumpi
//   dataSize(data_0)
//   dataOffset(data_0)
//   0x00
//   codecopy
//   dataSize(data_0)
//   0x00
//   return
// tag_0:
//   0x00
//   0x00
//   revert
//
// ; C_deployed
//   callvalue
//   tag_0
//   jumpi
//   0x00
//   calldataload
//   0xe0
//   shr
//   0x4fd9efc4
//   sub
//   tag_0
//   jumpi
//   0x24
//   calldatasize
//   lt
//   tag_0
//   jumpi
//   0x04
//   calldataload
//   0x00
//   0x20
//   mstore
//   caller
//   0x00
//   mstore
//   0x40
//   0x00
//   keccak256
//   dup1
//   sload
//   dup3
//   dup2
//   lt
//   tag_1
//   jumpi
//   dup3
//   dup2
//   sub
//   dup3
//   sstore
//   stop
// tag_0:
//   0x00
//   0x00
//   revert
// tag_1:
//   0x11
//   0x20
//   mstore
//   0x4e487b71
//   0x00
//   mstore
//   0x24
//   0x1c
//   revert
// C evm.deployedBytecode.sourceMap:
// 102:135:0:-:0;;;;;;;;;;;161:74;;;;;;;202:20;;;;;;;;;:30;;;;;;;;;;;;161:74;-1:-1:-1;;;;;;;;;;;;;
