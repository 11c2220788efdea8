// Sources, imports, licences and pragmas.
// case: 6275
import "absent.sol";
// case: 2904
import {Absent} from "other";
// file: other
contract Present {}
// case: 8208
import {Vault} "other";
// case: 6845
import {Vault} from other;
// case: 6326
import "";
// case: 9478
import Vault;
// case: 1114
// SPDX-License-Identifier: MIT, or ask us
contract Vault {}
// case: 1878
contract Vault {}
// case: 3716
// SPDX-License-Identifier: MIT
// SPDX-License-Identifier: Apache-2.0
contract Vault {}
// case: 6281
pragma solidity #8;
// case: 1684
pragma solidity latest;
// case: 5333
pragma solidity ^0.7.6;
// case: 5226
pragma 8;
// case: 9511
pragma abicoder v1;
// case: 3845
pragma abicoder v2;
pragma abicoder v2;
// case: 2745
pragma abicoder v3;
// case: 9679
pragma experimental;
// case: 3250
pragma experimental "";
// case: 1231
pragma experimental ABIEncoderV2;
pragma experimental ABIEncoderV2;
// case: 8506
pragma experimental ABIEncoderV2;
// case: 8273
pragma abicoder v1;
pragma experimental ABIEncoderV2;
// case: 2816
pragma experimental __test;
// case: 8491
pragma experimental teleport;
// case: 6022
pragma experimental ABIEncoderV2 SMTChecker;
// case: 4936
pragma optimize hard;
// case: 3420
contract Vault {}
// ----
// [6275] ParserError: Source "absent.sol" not found: Add it to `sources`: this compilation reads no files.
//  --> main:2:1:
//   |
// 2 | import "absent.sol";
//   | ^^^^^^^^^^^^^^^^^^^^
// [2904] DeclarationError: `other` declares no `Absent`.
//  --> main:2:1:
//   |
// 2 | import {Absent} from "other";
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8208] ParserError: Expected `from` here, but found a string.
//  --> main:2:16:
//   |
// 2 | import {Vault} "other";
//   |                ^^^^^^^
// [6845] ParserError: Expected a path in quotes here, but found `other`.
//  --> main:2:21:
//   |
// 2 | import {Vault} from other;
//   |                     ^^^^^
// [6326] ParserError: This import names no file.
//  --> main:2:10:
//   |
// 2 | import "";
//   |          ^
// [9478] ParserError: Expected a path in quotes, `*` or `{` here, but found `Vault`.
//  --> main:2:8:
//   |
// 2 | import Vault;
//   |        ^^^^^
// [1114] ParserError: The SPDX licence may hold only letters, digits, spaces and `()+.-`.
// --> main
// [1878] Warning: This file states no licence. Add a comment such as `// SPDX-License-Identifier: MIT`, with `UNLICENSED` for closed source.
// --> main
// [3716] ParserError: This file has several SPDX lines. Join the licences with `AND` or `OR`.
// --> main
// [6281] ParserError: This character may stand only in a comment or a `unicode` string.
//  --> main:2:17:
//   |
// 2 | pragma solidity #8;
//   |                 ^
// [1684] ParserError: This is not a version range. Write one such as `^0.8.20` or `>=0.8.4 <0.9.0`.
//  --> main:2:1:
//   |
// 2 | pragma solidity latest;
//   | ^^^^^^^^^^^^^^^^^^^^^^^
// [5333] ParserError: This pragma excludes solc 0.8.39, which ferrosol acts as. It can stand in for 0.8.0 to 0.8.39 only: 0.7 and older are out of its scope, and need solc.
//  --> main:2:1:
//   |
// 2 | pragma solidity ^0.7.6;
//   | ^^^^^^^^^^^^^^^^^^^^^^^
// [5226] SyntaxError: A pragma starts with a name, such as `solidity`.
//  --> main:2:1:
//   |
// 2 | pragma 8;
//   | ^^^^^^^^^
// [9511] Warning: ABI coder v1 is deprecated. Remove this pragma.
//  --> main:2:1:
//   |
// 2 | pragma abicoder v1;
//   | ^^^^^^^^^^^^^^^^^^^
// [3845] SyntaxError: The file has chosen its ABI coder already.
//  --> main:3:1:
//   |
// 3 | pragma abicoder v2;
//   | ^^^^^^^^^^^^^^^^^^^
// [2745] SyntaxError: Write `pragma abicoder v1` or `pragma abicoder v2`.
//  --> main:2:1:
//   |
// 2 | pragma abicoder v3;
//   | ^^^^^^^^^^^^^^^^^^^
// [9679] SyntaxError: Name the experimental feature.
//  --> main:2:1:
//   |
// 2 | pragma experimental;
//   | ^^^^^^^^^^^^^^^^^^^^
// [3250] SyntaxError: The name of the experimental feature is empty.
//  --> main:2:1:
//   |
// 2 | pragma experimental "";
//   | ^^^^^^^^^^^^^^^^^^^^^^^
// [1231] SyntaxError: This feature is already on.
//  --> main:3:1:
//   |
// 3 | pragma experimental ABIEncoderV2;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8506] Warning: ABI coder v2 is the default. Remove this pragma.
//  --> main:2:1:
//   |
// 2 | pragma experimental ABIEncoderV2;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8273] SyntaxError: The file has chosen ABI coder v1 already.
//  --> main:3:1:
//   |
// 3 | pragma experimental ABIEncoderV2;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2816] SyntaxError: This feature needs the `experimental` setting.
//  --> main:2:1:
//   |
// 2 | pragma experimental __test;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [8491] SyntaxError: There is no such experimental feature.
//  --> main:2:1:
//   |
// 2 | pragma experimental teleport;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [6022] SyntaxError: Name one experimental feature in each pragma.
//  --> main:2:1:
//   |
// 2 | pragma experimental ABIEncoderV2 SMTChecker;
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [4936] SyntaxError: There is no such pragma.
//  --> main:2:1:
//   |
// 2 | pragma optimize hard;
//   | ^^^^^^^^^^^^^^^^^^^^^
// [3420] Warning: The file names no compiler version. Add `pragma solidity ^0.8.39;`.
// --> main
