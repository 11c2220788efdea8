// outputs: userdoc devdoc
interface Payer {
    /// @notice Pays out.
    /// @dev Never reverts.
    /// @param amount In wei.
    /// @return paid Whether it was paid.
    function pay(uint256 amount) external returns (bool paid);
    /// @return The fee in wei.
    function fee() external view returns (uint256);
}
/**
 * @title Vault
 * @author Nobody
 * @notice Holds Ether.
 * @custom:audit None yet.
 */
contract C is Payer {
    /// @inheritdoc Payer
    uint256 public fee;
    /// @dev Counts the payments.
    uint256 count;
    /// @notice Sent for a payment.
    /// @param amount In wei.
    event Paid(uint256 amount);
    /// @notice There is too little.
    /// @param missing In wei.
    error Short(uint256 missing);
    /// @notice Opens the vault.
    /// @param first The first fee.
    constructor(uint256 first) {}
    function pay(uint256 amount) external returns (bool done) {}
}
// ----
// C userdoc:
// {
//   "errors": {"Short(uint256)":[{"notice":"There is too little."}]},
//   "events": {"Paid(uint256)":{"notice":"Sent for a payment."}},
//   "kind": "user",
//   "methods": {"constructor":{"notice":"Opens the vault."},"pay(uint256)":{"notice":"Pays out."}},
//   "notice": "Holds Ether.",
//   "version": 1
// }
// C devdoc:
// {
//   "author": "Nobody",
//   "custom:audit": "None yet.",
//   "errors": {"Short(uint256)":[{"params":{"missing":"In wei."}}]},
//   "events": {"Paid(uint256)":{"params":{"amount":"In wei."}}},
//   "kind": "dev",
//   "methods": {
//     "constructor": {"params":{"first":"The first fee."}},
//     "pay(uint256)": {"details":"Never reverts.","params":{"amount":"In wei."},"returns":{"done":"Whether it was paid."}}
//   },
//   "stateVariables": {"count":{"details":"Counts the payments."},"fee":{"return":"The fee in wei.","returns":{"_0":"The fee in wei."}}},
//   "title": "Vault",
//   "version": 1
// }
// Payer userdoc:
// {"kind":"user","methods":{"pay(uint256)":{"notice":"Pays out."}},"version":1}
// Payer devdoc:
// {
//   "kind": "dev",
//   "methods": {
//     "fee()": {"returns":{"_0":"The fee in wei."}},
//     "pay(uint256)": {"details":"Never reverts.","params":{"amount":"In wei."},"returns":{"paid":"Whether it was paid."}}
//   },
//   "version": 1
// }
