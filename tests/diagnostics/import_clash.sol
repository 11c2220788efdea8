import {A, Missing} from "other";
// file: other
contract A {}
// ----
// [2904] DeclarationError: `other` declares no `Missing`.
//  --> main:1:1:
//   |
// 1 | import {A, Missing} from "other";
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
