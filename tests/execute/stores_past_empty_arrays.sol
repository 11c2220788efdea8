// An empty array points at 0x60, so its elements would lie on the slots of the values that a short
// stack spills. No store to one may run before its bounds check.
contract C {
    function make(uint length) internal pure returns (uint[] memory array) {
        if (length > 0) array = new uint[](length & 7);
    }

    function repeated(uint length, uint word, uint x, uint y) external pure returns (uint[] memory array, uint sum) {
        array = make(length);
        for (uint i; i < 3; ++i) {
            array[1] = word;
            array[2] = word;
            array[3] = word;
            array[4] = word;
            sum = x * y + sum;
        }
    }

    function between(uint length, uint word, uint x, uint y) external pure returns (uint[] memory array, uint sum) {
        array = make(length);
        array[1] = word;
        sum = x + y;
        array[2] = word;
        sum += x;
        array[3] = word;
        sum += y;
    }
}
// ----
// repeated(uint256,uint256,uint256,uint256) 0 0 0 0 -> revert hex:4e487b71 50
// repeated(uint256,uint256,uint256,uint256) 0 9 2 3 -> revert hex:4e487b71 50
// repeated(uint256,uint256,uint256,uint256) 0 0 -1 6 -> revert hex:4e487b71 50
// repeated(uint256,uint256,uint256,uint256) 3 9 2 3 -> revert hex:4e487b71 50
// repeated(uint256,uint256,uint256,uint256) 6 9 2 3 -> 64 18 6 0 9 9 9 9 0
// between(uint256,uint256,uint256,uint256) 0 0 0 0 -> revert hex:4e487b71 50
// between(uint256,uint256,uint256,uint256) 0 9 2 3 -> revert hex:4e487b71 50
// between(uint256,uint256,uint256,uint256) 0 0 -1 6 -> revert hex:4e487b71 50
// between(uint256,uint256,uint256,uint256) 3 9 2 3 -> revert hex:4e487b71 50
// between(uint256,uint256,uint256,uint256) 6 9 2 3 -> 64 10 6 0 9 9 9 0 0
