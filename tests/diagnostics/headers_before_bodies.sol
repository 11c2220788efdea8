// An unknown name in a header hides those in the bodies of the contract, and all later ones.
contract Base { bool open; }
contract Vault is Base {
    bool open;
    function run() public { absentInBody; }
    uint256 fee = absentInInitializer;
    modifier limited(uint256) { _; }
    function pay() public limited(absentInArgument) {}
}
contract Later is Base { bool open = absentLater; }
// ----
// [9097] DeclarationError: `open` is already declared. Rename one of the two.
//  --> main:4:5:
//   |
// 4 |     bool open;
//   |     ^^^^^^^^^
// Note: The other declaration is here.
//  --> main:2:17:
//   |
// 2 | contract Base { bool open; }
//   |                 ^^^^^^^^^
// [7576] DeclarationError: `absentInInitializer` is not declared, or not visible here.
//  --> main:6:19:
//   |
// 6 |     uint256 fee = absentInInitializer;
//   |                   ^^^^^^^^^^^^^^^^^^^
// [7576] DeclarationError: `absentInArgument` is not declared, or not visible here.
//  --> main:8:35:
//   |
// 8 |     function pay() public limited(absentInArgument) {}
//   |                                   ^^^^^^^^^^^^^^^^
