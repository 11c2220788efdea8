// outputs: evm.bytecode.trailerReferences evm.deployedBytecode.trailerReferences evm.deployedBytecode.object
// settings: {"optimizer": {"enabled": true}, "metadata": {"bytecodeHash": "none"}}
contract Child {}
contract C {
    fallback() external { new Child(); }
}
// ----
// C evm.bytecode.trailerReferences:
// [{"length":25,"start":87},{"length":25,"start":112}]
// C evm.deployedBytecode.trailerReferences:
// [{"length":25,"start":63},{"length":25,"start":88}]
// C evm.deployedBytecode.object:
// 3460165760356023608039603560805ff015601a57005b5f5ffd5b3d5f5f3e3d5ffdfe608060405234601357601d60185f39601d5ff35b5f5ffdfe5f5ffdfea264736f6c634300082768666572726f736f6c430003000017a264736f6c634300082768666572726f736f6c430003000017
// Child evm.bytecode.trailerReferences:
// [{"length":25,"start":28}]
// Child evm.deployedBytecode.trailerReferences:
// [{"length":25,"start":4}]
// Child evm.deployedBytecode.object:
// 5f5ffdfea264736f6c634300082768666572726f736f6c430003000017
