// outputs: evm.deployedBytecode.opcodes evm.deployedBytecode.sourceMap evm.deployedBytecode.linkReferences evm.deployedBytecode.immutableReferences evm.deployedBytecode.functionDebugData evm.gasEstimates
// settings: {"metadata": {"appendCBOR": false}}
library Math { function round() external {} }
contract C {
    address immutable owner = msg.sender;
    function isOwner(address who) internal view returns (bool) { return who == owner; }
    function run() external { if (isOwner(msg.sender)) Math.round(); }
}
// ----
// C evm.deployedBytecode.opcodes:
// CALLVALUE PUSH1 0x50 JUMPI PUSH0 CALLDATALOAD PUSH1 0xE0 SHR DUP1 PUSH4 0xC0406226 EQ PUSH1 0x45 JUMPI PUSH1 0x50 JUMP JUMPDEST PUSH1 0x56 CALLER PUSH1 0x1D JUMP JUMPDEST PUSH32 0x0 DUP2 EQ SWAP2 SWAP1 POP JUMP JUMPDEST PUSH1 0x80 PUSH1 0x40 MSTORE PUSH1 0x54 PUSH1 0x16 JUMP JUMPDEST PUSH0 PUSH0 REVERT JUMPDEST STOP JUMPDEST PUSH1 0x5D JUMPI PUSH1 0x94 JUMP JUMPDEST PUSH20 0x0 PUSH4 0x146CA531 PUSH0 MSTORE DUP1 EXTCODESIZE ISZERO PUSH1 0x50 JUMPI PUSH0 PUSH0 PUSH1 0x4 PUSH1 0x1C DUP5 GAS DELEGATECALL ISZERO PUSH1 0x96 JUMPI POP RETURNDATASIZE PUSH0 GT PUSH1 0x50 JUMPI JUMPDEST JUMP JUMPDEST RETURNDATASIZE PUSH0 PUSH0 RETURNDATACOPY RETURNDATASIZE PUSH0 REVERT
// C evm.deployedBytecode.sourceMap:
// 300:215:0:-:0;-1:-1:-1;300:215:0;;;;;;;;-1:-1:-1;300:215:0;;;447:66;477:19;;;:::i;359:83::-;434:5;427:12;;359:83;;;:::o;447:66::-;;;;;;:::i;-1:-1:-1:-;;;;447:66:0;;473:37;-1:-1:-1;473:37:0;-1:-1:-1;473:37:0;498:12;;;;;;;;-1:-1:-1;;498:12:0;;;;;;;;-1:-1:-1;498:12:0;;;;;-1:-1:-1;498:12:0;447:66;:::o;-1:-1:-1:-;;;;;;;
// C evm.deployedBytecode.linkReferences:
// {"main":{"Math":[{"length":20,"start":95}]}}
// C evm.deployedBytecode.immutableReferences:
// {"9":[{"length":32,"start":31}]}
// C evm.deployedBytecode.functionDebugData:
// {
//   "@isOwner_21": {"entryPoint":29,"id":21,"parameterSlots":1,"returnSlots":1},
//   "@run()_35": {"entryPoint":69,"id":35,"parameterSlots":0,"returnSlots":0},
//   "@run_35": {"entryPoint":22,"id":35,"parameterSlots":0,"returnSlots":0}
// }
// C evm.gasEstimates:
// {"creation":{"codeDepositCost":"31600","executionCost":"113","totalCost":"31713"},"external":{"run()":"infinite"}}
// Math evm.deployedBytecode.opcodes:
// PUSH0 CALLDATALOAD PUSH1 0xE0 SHR DUP1 PUSH4 0x146CA531 EQ PUSH1 0x15 JUMPI JUMPDEST PUSH0 PUSH0 REVERT JUMPDEST JUMP JUMPDEST PUSH1 0x80 PUSH1 0x40 MSTORE PUSH32 0x0 ADDRESS EQ PUSH1 0xF JUMPI PUSH1 0x46 PUSH1 0x13 JUMP JUMPDEST STOP
// Math evm.deployedBytecode.sourceMap:
// 254:45:0:-:0;;;;;;;-1:-1:-1;254:45:0;-1:-1:-1;;;;269:28:0;:::o;:::-;;;;;;;-1:-1:-1;;269:28:0;;:::i;:::-;
// Math evm.deployedBytecode.linkReferences:
// {}
// Math evm.deployedBytecode.immutableReferences:
// {"library_deploy_address":[{"length":32,"start":28}]}
// Math evm.deployedBytecode.functionDebugData:
// {"@round()_4":{"entryPoint":21,"id":4,"parameterSlots":0,"returnSlots":0},"@round_4":{"entryPoint":19,"id":4,"parameterSlots":0,"returnSlots":0}}
// Math evm.gasEstimates:
// {"creation":{"codeDepositCost":"14400","executionCost":"56","totalCost":"14456"},"external":{"round()":"97"}}
