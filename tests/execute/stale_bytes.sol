// `push` and `pop` on `bytes` whose slots assembly has filled with ones beyond the length.
contract C {
    bytes text;
    modifier from(uint256 length) {
        assembly {
            mstore(0, text.slot)
            sstore(keccak256(0, 32), not(0))
            sstore(add(keccak256(0, 32), 1), not(0))
            sstore(text.slot, or(not(0xff), mul(length, 2)))
            if gt(length, 31) { sstore(text.slot, add(mul(length, 2), 1)) }
        }
        _;
    }
    function slots() internal view returns (uint256[3] memory words) {
        assembly {
            mstore(0, text.slot)
            mstore(words, sload(text.slot))
            mstore(add(words, 32), sload(keccak256(0, 32)))
            mstore(add(words, 64), sload(add(keccak256(0, 32), 1)))
        }
    }
    function grow(uint256 length) external from(length) returns (uint256[3] memory) { text.push(); return slots(); }
    function push(uint256 length) external from(length) returns (uint256[3] memory) { text.push(0x11); return slots(); }
    function pop(uint256 length) external from(length) returns (uint256[3] memory) { text.pop(); return slots(); }
}
// ----
// grow(uint256) 2
//   legacy -> -250 -1 -1
//   via IR -> 0xffffff0000000000000000000000000000000000000000000000000000000006 -1 -1
// grow(uint256) 30 -> -194 -1 -1
// grow(uint256) 31 -> 65 -256 -1
// grow(uint256) 35 -> 73 -1 -1
// grow(uint256) 0x10000000000000000
//   legacy -> 0x20000000000000003 -1 -1
//   via IR -> revert hex:4e487b71 65
// push(uint256) 2 -> 0xffff11ffffffffffffffffffffffffffffffffffffffffffffffffffffffff06 -1 -1
// push(uint256) 31 -> 65 -239 -1
// push(uint256) 35 -> 73 -1 0xffffff11ffffffffffffffffffffffffffffffffffffffffffffffffffffffff
// push(uint256) 0x10000000000000000
//   legacy -> 0x20000000000000003 -1 -1
//   via IR -> revert hex:4e487b71 65
// pop(uint256) 2 -> 0xff00000000000000000000000000000000000000000000000000000000000002 -1 -1
// pop(uint256) 31 -> -65476 -1 -1
// pop(uint256) 32 -> -194 0 -1
// pop(uint256) 33
//   legacy -> 65 -1 0
//   via IR -> 65 -1 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
// pop(uint256) 35
//   legacy -> 69 -1 0xffff000000000000000000000000000000000000000000000000000000000000
//   via IR -> 69 -1 0xffff00ffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
