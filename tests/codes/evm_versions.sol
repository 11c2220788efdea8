// Instructions that the chosen EVM version does not have.
// case: 7756
// settings: {"evmVersion": "homestead"}
function run() { assembly { returndatacopy(0, 0, 0) } }
// case: 4778
// settings: {"evmVersion": "homestead"}
function run() { assembly { pop(returndatasize()) } }
// case: 1503
// settings: {"evmVersion": "homestead"}
function run() { assembly { pop(staticcall(0, 0, 0, 0, 0, 0)) } }
// case: 6612
// settings: {"evmVersion": "byzantium"}
function run() { assembly { pop(shl(1, 1)) } }
// case: 7458
// settings: {"evmVersion": "byzantium"}
function run() { assembly { pop(shr(1, 1)) } }
// case: 2054
// settings: {"evmVersion": "byzantium"}
function run() { assembly { pop(sar(1, 1)) } }
// case: 6166
// settings: {"evmVersion": "byzantium"}
function run() { assembly { pop(create2(0, 0, 0, 0)) } }
// case: 7110
// settings: {"evmVersion": "byzantium"}
function run() { assembly { pop(extcodehash(0)) } }
// case: 1561
// settings: {"evmVersion": "petersburg"}
function run() { assembly { pop(chainid()) } }
// case: 7721
// settings: {"evmVersion": "petersburg"}
function run() { assembly { pop(selfbalance()) } }
// case: 5430
// settings: {"evmVersion": "berlin"}
function run() { assembly { pop(basefee()) } }
// case: 6679
// settings: {"evmVersion": "shanghai"}
function run() { assembly { pop(blobbasefee()) } }
// case: 8314
// settings: {"evmVersion": "shanghai"}
function run() { assembly { pop(blobhash(0)) } }
// case: 7755
// settings: {"evmVersion": "shanghai"}
function run() { assembly { mcopy(0, 0, 0) } }
// case: 6243
// settings: {"evmVersion": "shanghai"}
function run() { assembly { pop(tload(0)) } }
// case: 4948
// settings: {"evmVersion": "prague"}
function run() { assembly { pop(clz(1)) } }
// ----
// [7756] TypeError: `returndatacopy` needs `evmVersion` byzantium or later.
//  --> main:3:29:
//   |
// 3 | function run() { assembly { returndatacopy(0, 0, 0) } }
//   |                             ^^^^^^^^^^^^^^
// [4778] TypeError: `returndatasize` needs `evmVersion` byzantium or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(returndatasize()) } }
//   |                                 ^^^^^^^^^^^^^^
// [1503] TypeError: `staticcall` needs `evmVersion` byzantium or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(staticcall(0, 0, 0, 0, 0, 0)) } }
//   |                                 ^^^^^^^^^^
// [6612] TypeError: `shl` needs `evmVersion` constantinople or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(shl(1, 1)) } }
//   |                                 ^^^
// [7458] TypeError: `shr` needs `evmVersion` constantinople or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(shr(1, 1)) } }
//   |                                 ^^^
// [2054] TypeError: `sar` needs `evmVersion` constantinople or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(sar(1, 1)) } }
//   |                                 ^^^
// [6166] TypeError: `create2` needs `evmVersion` constantinople or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(create2(0, 0, 0, 0)) } }
//   |                                 ^^^^^^^
// [7110] TypeError: `extcodehash` needs `evmVersion` constantinople or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(extcodehash(0)) } }
//   |                                 ^^^^^^^^^^^
// [1561] TypeError: `chainid` needs `evmVersion` istanbul or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(chainid()) } }
//   |                                 ^^^^^^^
// [7721] TypeError: `selfbalance` needs `evmVersion` istanbul or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(selfbalance()) } }
//   |                                 ^^^^^^^^^^^
// [5430] TypeError: `basefee` needs `evmVersion` london or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(basefee()) } }
//   |                                 ^^^^^^^
// [6679] TypeError: `blobbasefee` needs `evmVersion` cancun or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(blobbasefee()) } }
//   |                                 ^^^^^^^^^^^
// [8314] TypeError: `blobhash` needs `evmVersion` cancun or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(blobhash(0)) } }
//   |                                 ^^^^^^^^
// [7755] TypeError: `mcopy` needs `evmVersion` cancun or later.
//  --> main:3:29:
//   |
// 3 | function run() { assembly { mcopy(0, 0, 0) } }
//   |                             ^^^^^
// [6243] TypeError: `tload` needs `evmVersion` cancun or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(tload(0)) } }
//   |                                 ^^^^^
// [4948] TypeError: `clz` needs `evmVersion` osaka or later.
//  --> main:3:33:
//   |
// 3 | function run() { assembly { pop(clz(1)) } }
//   |                                 ^^^
