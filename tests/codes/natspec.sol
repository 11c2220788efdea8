// NatSpec comments.
// case: 3335
/// @param
function pay(uint256 amount) {}
// case: 9942
/// @param amount
function pay(uint256 amount) {}
// case: 6546
/// @title Payment
function pay() {}
// case: 6564
/// @custom: audited
contract Vault {}
// case: 2968
/// @custom:Audited twice
contract Vault {}
// case: 3881
/// @param sum what is paid
function pay(uint256 amount) {}
// case: 2604
contract Vault {
    /// @return the first
    /// @return the second
    function total() public returns (uint256) {}
}
// case: 5856
contract Vault {
    /// @return the total
    function total() public returns (uint256 sum) {}
}
// case: 5142
contract Vault {
    /// @inheritdoc Vault
    /// @inheritdoc Vault
    function lock() public {}
}
// case: 1933
contract Vault {
    /// @inheritdoc
    function lock() public {}
}
// case: 5967
contract Vault {
    /// @inheritdoc Locks..Timed
    function lock() public {}
}
// case: 9397
contract Vault {
    /// @inheritdoc Absent
    function lock() public {}
}
// case: 1430
enum Phase { Open }
contract Vault {
    /// @inheritdoc Phase
    function lock() public {}
}
// case: 4682
contract Base {}
contract Vault is Base {
    /// @inheritdoc Base
    function lock() public {}
}
// ----
// [3335] DocstringParsingError: `@param` names no parameter.
//  --> main:2:1:
//   |
// 2 | /// @param
//   | ^ (from here, over several lines)
// [9942] DocstringParsingError: `@param amount` needs a description on the same line.
//  --> main:2:1:
//   |
// 2 | /// @param amount
//   | ^ (from here, over several lines)
// [6546] DocstringParsingError: `@title` does not suit this declaration.
//  --> main:2:1:
//   |
// 2 | /// @title Payment
//   | ^ (from here, over several lines)
// [6564] DocstringParsingError: A custom tag has a name, as in `@custom:mine`.
//  --> main:2:1:
//   |
// 2 | /// @custom: audited
//   | ^ (from here, over several lines)
// [2968] DocstringParsingError: `@custom:Audited` may have only small letters and hyphens.
//  --> main:2:1:
//   |
// 2 | /// @custom:Audited twice
//   | ^ (from here, over several lines)
// [3881] DocstringParsingError: There is no parameter `sum`.
//  --> main:2:1:
//   |
// 2 | /// @param sum what is paid
//   | ^ (from here, over several lines)
// [2604] DocstringParsingError: There are more `@return` tags than results.
//  --> main:3:5:
//   |
// 3 |     /// @return the first
//   |     ^ (from here, over several lines)
// [5856] DocstringParsingError: Start this `@return` with the name of its result, `sum`.
//  --> main:3:5:
//   |
// 3 |     /// @return the total
//   |     ^^^^^^^^^^^^^^^^^^^^^
// [5142] DocstringParsingError: Give `@inheritdoc` only once.
//  --> main:3:5:
//   |
// 3 |     /// @inheritdoc Vault
//   |     ^ (from here, over several lines)
// [1933] DocstringParsingError: `@inheritdoc` names a base contract.
//  --> main:3:5:
//   |
// 3 |     /// @inheritdoc
//   |     ^^^^^^^^^^^^^^^
// [5967] DocstringParsingError: `@inheritdoc` names `Locks..Timed`, which has a dot too many.
//  --> main:3:5:
//   |
// 3 |     /// @inheritdoc Locks..Timed
//   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [9397] DocstringParsingError: `@inheritdoc` names `Absent`, which is not declared.
//  --> main:3:5:
//   |
// 3 |     /// @inheritdoc Absent
//   |     ^^^^^^^^^^^^^^^^^^^^^^
// [1430] DocstringParsingError: `@inheritdoc` names `Phase`, which is not a contract.
//  --> main:4:5:
//   |
// 4 |     /// @inheritdoc Phase
//   |     ^^^^^^^^^^^^^^^^^^^^^
// [4682] DocstringParsingError: This overrides nothing in `Base`.
//  --> main:4:5:
//   |
// 4 |     /// @inheritdoc Base
//   |     ^^^^^^^^^^^^^^^^^^^^
