// counts: EXP MUL BALANCE SELFBALANCE KECCAK256 ADD
contract C {
    function square(uint x) external pure returns (uint) { return x ** 2; }
    function power(uint x, uint y) external pure returns (uint) { unchecked { return x ** y; } }
    function ownBalance() external view returns (uint) { return address(this).balance; }
    function otherBalance(address other) external view returns (uint) { return other.balance; }
    function knownHash() external pure returns (bytes32) { return keccak256(abi.encode(1, 2)); }
    function unknownHash(uint x) external pure returns (bytes32) { return keccak256(abi.encode(1, x)); }
    function deadUnchecked(uint x, uint y) external pure returns (uint) { unchecked { x + y; } return 1; }
    function deadChecked(uint x, uint y) external pure returns (uint) { x + y; return 1; }
}
// ----
// square(uint256) 7 -> 49
//   EXP 0, MUL 1, BALANCE 0, SELFBALANCE 0, KECCAK256 0, ADD 0
// power(uint256,uint256) 7 2 -> 49
//   EXP 1, MUL 0, BALANCE 0, SELFBALANCE 0, KECCAK256 0, ADD 0
// ownBalance() -> 0
//   EXP 0, MUL 0, BALANCE 0, SELFBALANCE 1, KECCAK256 0, ADD 0
// otherBalance(address) 5 -> 0
//   EXP 0, MUL 0, BALANCE 1, SELFBALANCE 0, KECCAK256 0, ADD 0
// knownHash() -> 0xe90b7bceb6e7df5418fb78d8ee546e97c83a08bbccc01a0644d599ccd2a7c2e0
//   EXP 0, MUL 0, BALANCE 0, SELFBALANCE 0, KECCAK256 0, ADD 0
// unknownHash(uint256) 2 -> 0xe90b7bceb6e7df5418fb78d8ee546e97c83a08bbccc01a0644d599ccd2a7c2e0
//   EXP 0, MUL 0, BALANCE 0, SELFBALANCE 0, KECCAK256 1, ADD 0
// deadUnchecked(uint256,uint256) -1 1 -> 1
//   EXP 0, MUL 0, BALANCE 0, SELFBALANCE 0, KECCAK256 0, ADD 0
// deadChecked(uint256,uint256) -1 1 -> revert hex:4e487b71 17
//   EXP 0, MUL 0, BALANCE 0, SELFBALANCE 0, KECCAK256 0, ADD 1
