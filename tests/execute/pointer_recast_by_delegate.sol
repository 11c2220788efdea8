// settings: {"viaIR": true}
// Another contract's code can recast a stored function pointer, so a number becomes a reference without assembly.
contract Copier { uint from; uint gap; uint to; function copy() public { to = from; } fallback() external { copy(); } }

contract C {
    function(uint[2] memory) internal returns (uint) byReference;
    uint gap;
    function(uint) internal returns (uint) byNumber;
    address immutable copier = address(new Copier());

    function second(uint[2] memory pair) internal pure returns (uint) { return pair[1]; }

    function f(uint n) external returns (uint) {
        uint[2] memory pair = [n, n + 1];
        byReference = second;
        (bool success,) = copier.delegatecall(abi.encodeCall(Copier.copy, ()));
        require(success);
        return byNumber(0x80);
    }

    event Shown(uint, uint);

    function leftover() external returns (uint) {
        byReference = second;
        (bool success,) = copier.delegatecall("");
        require(success);
        emit Shown(6, 7);
        return byNumber(0x80);
    }
}
// ----
// leftover() -> 7
//   log 0x286c2fcf3f67b5aa6fa6deddf7bf5e10a41cb7c33ed16a50f28608a3eb07d826 | 6 7
// f(uint256) 3 -> 4
