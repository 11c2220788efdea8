// unlike solc: it fails with an internal error.
contract Plain { function size(string memory s) public virtual returns (uint256) { return bytes(s).length; } }
contract Outer { function size(string calldata) external virtual returns (uint256) { return 0; } }
contract Twice is Plain {
    function size(string memory s) public virtual override returns (uint256) { return 2 * super.size(s); }
}
contract All is Plain, Outer, Twice {
    function size(string memory s) public override(Plain, Outer, Twice) returns (uint256) { return super.size(s); }
}
// ----
// [7723] TypeError: In `All` this runs a function with other data locations. Give both functions the same ones.
//  --> main:5:91:
//   |
// 5 |     function size(string memory s) public virtual override returns (uint256) { return 2 * super.size(s); }
//   |                                                                                           ^^^^^^^^^^
// Note: That function is here.
//  --> main:3:18:
//   |
// 3 | contract Outer { function size(string calldata) external virtual returns (uint256) { return 0; } }
//   |                  ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
