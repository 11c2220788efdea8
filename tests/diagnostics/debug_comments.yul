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
