// counts: SLOAD SSTORE KECCAK256
contract C {
    uint total;
    uint rate = 3;
    uint[] list = [1, 2, 3, 4];
    function accumulate(uint n) external returns (uint) { for (uint i; i < n; i++) total += i * rate; return n; }
    function seenByCall(uint n) external { for (uint i; i < n; i++) { total += i; this.read(); } }
    function sometimes(uint n) external { for (uint i; i < n; i++) if (i == 9) total += i; }
    function staticNoRound() external view returns (bool ok) { (ok, ) = address(this).staticcall(abi.encodeCall(this.accumulate, (0))); }
    function sumList() external view returns (uint sum) { for (uint i; i < list.length; i++) sum += list[i]; }
    function read() external view returns (uint) { return total; }
}
// ----
// accumulate(uint256) 5 -> 5
//   SLOAD 2, SSTORE 2, KECCAK256 0
// accumulate(uint256) 0 -> 0
//   SLOAD 0, SSTORE 0, KECCAK256 0
// seenByCall(uint256) 3 ->
//   SLOAD 3, SSTORE 3, KECCAK256 0
// sometimes(uint256) 4 ->
//   SLOAD 0, SSTORE 0, KECCAK256 0
// staticNoRound() -> 1
//   SLOAD 0, SSTORE 0, KECCAK256 0
// sumList() -> 10
//   SLOAD 5, SSTORE 0, KECCAK256 1
// read() -> 33
//   SLOAD 1, SSTORE 0, KECCAK256 0
