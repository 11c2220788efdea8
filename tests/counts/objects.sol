// counts: MSTORE MLOAD SLOAD
contract C {
    struct Pair { uint a; uint b; uint c; }
    Pair kept = Pair(1, 2, 3);
    function local(uint x) external pure returns (uint) { Pair memory p; if (x > 3) p.a = x; else p.b = 1; return p.a ^ p.b; }
    function oneField() external view returns (uint) { Pair memory p = kept; return p.b; }
    function escaping(uint x) external pure returns (bytes1) { Pair memory p; p.a = x; return keccak256(abi.encode(p, p))[0]; }
}
// ----
// local(uint256) 9 -> 9
//   MSTORE 1, MLOAD 0, SLOAD 0
// local(uint256) 2 -> 1
//   MSTORE 1, MLOAD 0, SLOAD 0
// oneField() -> 2
//   MSTORE 1, MLOAD 0, SLOAD 1
// escaping(uint256) 2 -> 0xb000000000000000000000000000000000000000000000000000000000000000
//   MSTORE 2, MLOAD 0, SLOAD 0
