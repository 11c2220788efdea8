// An unknown base ends the analysis, but only after the earlier phases and declarations.
contract Early { function run() {} }
contract Vault is Absent {
    bool open;
    /// @unknown tag
    function pay(bool open) public { neverResolved; }
    modifier idle() {}
}
// ----
// [4937] SyntaxError: Give the function a visibility, such as `external` or `internal`.
//  --> main:2:18:
//   |
// 2 | contract Early { function run() {} }
//   |                  ^^^^^^^^^^^^^^^^^
// [2883] SyntaxError: A modifier runs the function's body at `_;`. Add that.
//  --> main:7:21:
//   |
// 7 |     modifier idle() {}
//   |                     ^^
// [6546] DocstringParsingError: `@unknown` does not suit this declaration.
//  --> main:5:5:
//   |
// 5 |     /// @unknown tag
//   |     ^^^^^^^^^^^^^^^^
// [2519] Warning: This `open` hides another declaration. Rename one of them.
//  --> main:6:18:
//   |
// 6 |     function pay(bool open) public { neverResolved; }
//   |                  ^^^^^^^^^
// Note: The other is here.
//  --> main:4:5:
//   |
// 4 |     bool open;
//   |     ^^^^^^^^^
// [7920] DeclarationError: No single declaration has this name.
//  --> main:3:19:
//   |
// 3 | contract Vault is Absent {
//   |                   ^^^^^^
