// Yul objects, their debug comments, and the built-in functions that only they have.
// language: Yul
// case: 4294
module "Vault" { code {} }
// case: 4846
object "Vault" { data "name" "vault" }
// case: 8143
object "Vault" { code {} text "name" "vault" }
// case: 3287
object "" { code {} }
// case: 8794
object "Vault" { code {} data "name" "a" data "name" "b" }
// case: 9804
/// @use-src vault.sol
object "Vault" { code {} }
// case: 8387
/// @use-src 0:"vault.sol"
object "Vault" { code {
    /// @src somewhere
    stop()
} }
// case: 1544
/// @use-src 0:"vault.sol"
object "Vault" { code {
    /// @src 0:1:2 "contract
    stop()
} }
// case: 6367
/// @use-src 0:"vault.sol"
object "Vault" { code {
    /// @src 0:1:99999999999999999999
    stop()
} }
// case: 2674
/// @use-src 0:"vault.sol"
object "Vault" { code {
    /// @src 3:1:2
    stop()
} }
// case: 1749
/// @use-src 0:"vault.sol"
object "Vault" { code {
    /// @ast-id first
    stop()
} }
// case: 9114
{ let name := "Vault" pop(datasize(name)) }
// case: 5859
{ pop(datasize(1)) }
// case: 3517
{ pop(datasize("Absent")) }
// case: 1844
{ verbatim_0i_0o("") }
// case: 3384
{ let order. := 1 }
// case: 7771
{ let order..size := 1 }
// ----
// [4294] ParserError: Expected `object` here, but found `module`.
//  --> main:3:1:
//   |
// 3 | module "Vault" { code {} }
//   | ^^^^^^
// [4846] ParserError: Expected `code` here, but found `data`.
//  --> main:3:18:
//   |
// 3 | object "Vault" { data "name" "vault" }
//   |                  ^^^^
// [8143] ParserError: Expected `data`, `object` or `}` here, but found `text`.
//  --> main:3:26:
//   |
// 3 | object "Vault" { code {} text "name" "vault" }
//   |                          ^^^^
// [3287] ParserError: An object or data section needs a name.
//  --> main:3:8:
//   |
// 3 | object "" { code {} }
//   |        ^^
// [8794] ParserError: "name" already names the enclosing object or one of its parts.
//  --> main:3:47:
//   |
// 3 | object "Vault" { code {} data "name" "a" data "name" "b" }
//   |                                               ^^^^^^
// [9804] SyntaxError: `@use-src` takes a list such as `0:"a.sol", 1:"b.sol"`, and nothing after it.
//  --> main:3:1:
//   |
// 3 | /// @use-src vault.sol
//   | ^ (from here, over several lines)
// [8387] SyntaxError: `@src` takes `source:start:end`, where each is a natural number or -1.
//  --> main:5:5:
//   |
// 5 |     /// @src somewhere
//   |     ^^^^^^^^^^^^^^^^^^
// [1544] SyntaxError: The excerpt after `@src` needs a closing quote.
//  --> main:5:5:
//   |
// 5 |     /// @src 0:1:2 "contract
//   |     ^^^^^^^^^^^^^^^^^^^^^^^^
// [6367] SyntaxError: A number after `@src` is too large.
//  --> main:5:5:
//   |
// 5 |     /// @src 0:1:99999999999999999999
//   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [2674] SyntaxError: The object's `@use-src` does not list the source 3.
//  --> main:5:5:
//   |
// 5 |     /// @src 3:1:2
//   |     ^^^^^^^^^^^^^^
// [1749] SyntaxError: `@ast-id` takes a natural number below 2^31.
//  --> main:5:5:
//   |
// 5 |     /// @ast-id first
//   |     ^^^^^^^^^^^^^^^^^
// [9114] TypeError: `datasize` takes a literal.
//  --> main:3:27:
//   |
// 3 | { let name := "Vault" pop(datasize(name)) }
//   |                           ^^^^^^^^
// [5859] TypeError: This must be a string literal.
//  --> main:3:16:
//   |
// 3 | { pop(datasize(1)) }
//   |                ^
// [3517] TypeError: No object or data has this name.
//  --> main:3:16:
//   |
// 3 | { pop(datasize("Absent")) }
//   |                ^^^^^^^^
// [1844] TypeError: `verbatim` needs at least one byte.
//  --> main:3:18:
//   |
// 3 | { verbatim_0i_0o("") }
//   |                  ^^
// [3384] SyntaxError: A dot in a name goes between two other characters.
//  --> main:3:7:
//   |
// 3 | { let order. := 1 }
//   |       ^^^^^^
// [7771] SyntaxError: A dot in a name goes between two other characters.
//  --> main:3:7:
//   |
// 3 | { let order..size := 1 }
//   |       ^^^^^^^^^^^
