// Where checks share a jump, the first one that fails still decides the error.
contract C {
    error NoSender();
    error Same(address account);
    error NoAmount();
    error TooMuch(uint held, uint wanted);
    struct Key { address a; uint8 b; bool c; address d; }

    mapping(address => uint) held;

    constructor() { held[address(1)] = 100; }

    function errors(address from, address to, uint amount) external view returns (uint) {
        if (from == address(0)) revert NoSender();
        if (to == from) revert Same(to);
        if (amount == 0) revert NoAmount();
        uint balance = held[from];
        if (balance < amount) revert TooMuch(balance, amount);
        return (balance - amount) ^ uint160(from) ^ uint160(to);
    }

    function panics(uint a, uint b, uint c) external pure returns (uint) {
        uint difference = a - b;
        uint quotient = a / difference;
        assert(c < 9);
        return (a + 1) ^ b ^ c ^ quotient;
    }

    function decoded(Key memory key) external pure returns (bytes32) { return keccak256(abi.encode(key)); }

    function guardedLoad(uint position, uint other) external pure returns (uint word) {
        require(position < 32, "far");
        assembly { mstore(0, 0) mstore(32, 0) word := mload(position) }
        require(word < other, "large");
    }

    function scratch(uint a, uint b) external pure returns (uint word) {
        assembly {
            mstore(0, 1)
            if iszero(a) { revert(0, 32) }
            mstore(0, 2)
            if iszero(b) { revert(0, 32) }
            word := keccak256(0, 32)
        }
    }

    function both(uint a, uint b) external pure returns (uint) {
        require(a != 0 && a < b && b <= type(uint64).max, "range");
        return a > 1 ? 0 : b;
    }
}
// ----
// errors(address,address,uint256) 1 2 3 -> 98
// errors(address,address,uint256) 0 0 0 -> revert hex:06ea8054
// errors(address,address,uint256) 1 1 0 -> revert hex:5d0e0db8 1
// errors(address,address,uint256) 1 2 0 -> revert hex:f792180a
// errors(address,address,uint256) 1 2 101 -> revert hex:6073b21f 100 101
// errors(address,address,uint256) 0x10000000000000000000000000000000000000000 0 0 -> revert
// errors(address,address,uint256) 1 0x10000000000000000000000000000000000000000 0 -> revert
// panics(uint256,uint256,uint256) 5 2 0 -> 5
// panics(uint256,uint256,uint256) 1 2 9 -> revert hex:4e487b71 17
// panics(uint256,uint256,uint256) 2 2 9 -> revert hex:4e487b71 18
// panics(uint256,uint256,uint256) 5 2 9 -> revert hex:4e487b71 1
// panics(uint256,uint256,uint256) 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0 0 -> revert hex:4e487b71 17
// decoded((address,uint8,bool,address)) 1 2 1 3 -> 0x795cccf39d55dc760d1cf4b0730fbec2c508381ad0b3e3e59a6444b49bad6d82
// decoded((address,uint8,bool,address)) 0x10000000000000000000000000000000000000000 2 1 3 -> revert
// decoded((address,uint8,bool,address)) 1 256 1 3 -> revert
// decoded((address,uint8,bool,address)) 1 2 2 3 -> revert
// decoded((address,uint8,bool,address)) 1 2 1 0x10000000000000000000000000000000000000000 -> revert
// decoded((address,uint8,bool,address)) 1 2 1 -> revert
// guardedLoad(uint256,uint256) 0 1 -> 0
// guardedLoad(uint256,uint256) 0x8000000000000000000000000000000000000000000000000000000000000000 1 -> revert hex:08c379a0 32 3 "far"
// guardedLoad(uint256,uint256) 0 0 -> revert hex:08c379a0 32 5 "large"
// scratch(uint256,uint256) 0 0 -> revert 1
// scratch(uint256,uint256) 1 0 -> revert 2
// scratch(uint256,uint256) 1 1 -> 0x405787fa12a823e0f2b7631cc41b3ba8828b3321ca811111fa75cd3aa3bb5ace
// both(uint256,uint256) 1 2 -> 2
// both(uint256,uint256) 0 2 -> revert hex:08c379a0 32 5 "range"
// both(uint256,uint256) 2 1 -> revert hex:08c379a0 32 5 "range"
// both(uint256,uint256) 1 0x10000000000000000 -> revert hex:08c379a0 32 5 "range"
