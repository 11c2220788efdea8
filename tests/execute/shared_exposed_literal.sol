// settings: {"viaIR": false}
// What a bounded caller has left past the free memory pointer reaches no output of a function that is exposed.
pragma abicoder v1;

contract C {
    bytes32 sink;

    function encoded() internal pure returns (bytes32) { return keccak256(abi.encode("a literal of more than thirty-two bytes")); }
    function bounded(uint a) external returns (bytes32) { sink = keccak256(abi.encode(~a, ~a, ~a, ~a, ~a, ~a, ~a, ~a)); return encoded(); }
    function exposed(uint p) external returns (bytes32) { assembly { log0(p, 32) } return encoded(); }
}
// ----
// bounded(uint256) 5 -> 0x160cbb2f2c3c87155c23956a72796e29d4fbbc420b22f4319e7a396036afbe1b
