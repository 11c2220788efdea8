// language: Yul
/// @use-src 0:"a.sol", 2:"b.sol"
object "Outer" {
    code {
        /// @src 2:10:20 "a \" @src 7:0:0" @ast-id 4
        sstore(0, /** @src -1:-1:-1 */ 1)
        /// @src 1:10:20
        sstore(1, 1)
        /// @src 0:10
        sstore(2, 1)
        /// @src 0:10:20 "open
        sstore(3, 1)
        /// @ast-id four
        sstore(4, 1)
    }
    // Without a list of its own, an object's comments are not read.
    object "Plain" { code { /** @src 9 */ } }
    /// @use-src 0:"a.sol",
    object "Faulty" { code {} }
}
// ----
// [-] SyntaxError: The object's `@use-src` does not list the source 1.
//  --> main:7:9:
//   |
// 7 |         /// @src 1:10:20
//   |         ^^^^^^^^^^^^^^^^
// [-] SyntaxError: `@src` takes `source:start:end`, where each is a natural number or -1.
//  --> main:9:9:
//   |
// 9 |         /// @src 0:10
//   |         ^^^^^^^^^^^^^
// [-] SyntaxError: The excerpt after `@src` needs a closing quote.
//   --> main:11:9:
//    |
// 11 |         /// @src 0:10:20 "open
//    |         ^^^^^^^^^^^^^^^^^^^^^^
// [-] SyntaxError: `@ast-id` takes a natural number below 2^31.
//   --> main:13:9:
//    |
// 13 |         /// @ast-id four
//    |         ^^^^^^^^^^^^^^^^
// [-] SyntaxError: `@use-src` takes a list such as `0:"a.sol", 1:"b.sol"`, and nothing after it.
//   --> main:18:5:
//    |
// 18 |     /// @use-src 0:"a.sol",
//    |     ^^^^^^^^^^^^^^^^^^^^^^^
