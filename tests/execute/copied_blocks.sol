// Joins that are copied for some of their edges, and checks that leave loops.
contract C {
    uint[] public log;

    function withFee(bool isCharged, uint amount, uint rate) external returns (uint) {
        uint fee;
        if (isCharged) {
            log.push(rate);
            fee = rate;
        }
        return amount + fee;
    }

    function stateOf(uint x) internal pure returns (uint) {
        if (x == 0) return 0;
        if (x < 10) return 1;
        if (x < 20) return 2;
        return x % 5;
    }

    function inLoop(uint count) external pure returns (uint total) {
        for (uint i; i < count; ++i) {
            uint bit = 1 << stateOf(i * 3);
            if (bit & 6 == 0) continue;
            total += bit;
            if (total > 40) break;
        }
    }

    function testedTwice(bool isUp, uint a, uint b) external returns (uint) {
        if (isUp) log.push(a);
        uint distance = a - b;
        if (isUp) return distance + 1;
        return distance - 1;
    }

    function divided(uint count, uint divisor) external pure returns (uint total) {
        for (uint i; i < count; ++i) total += (1000 + i) / divisor;
    }

    function scaled(uint count, uint a, uint b) external pure returns (uint total) {
        for (uint i; i < count; ++i) total ^= (a * b) >> i;
    }

    function whichError(uint first, uint divisor) external pure returns (uint total) {
        uint i = first;
        do total += (i - 1) / divisor;
        while (++i < 4);
    }
}
// ----
// withFee(bool,uint256,uint256) 0 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 1 -> -1
// withFee(bool,uint256,uint256) 1 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 1 -> revert hex:4e487b71 17
// withFee(bool,uint256,uint256) 1 5 2 -> 7
// inLoop(uint256) 0 -> 0
// inLoop(uint256) 9 -> 20
// inLoop(uint256) 60 -> 42
// testedTwice(bool,uint256,uint256) 0 5 5 -> revert hex:4e487b71 17
// testedTwice(bool,uint256,uint256) 1 5 5 -> 1
// testedTwice(bool,uint256,uint256) 0 9 5 -> 3
// testedTwice(bool,uint256,uint256) 1 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 0 -> revert hex:4e487b71 17
// divided(uint256,uint256) 0 0 -> 0
// divided(uint256,uint256) 1 0 -> revert hex:4e487b71 18
// divided(uint256,uint256) 6 7 -> 857
// scaled(uint256,uint256,uint256) 0 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 2 -> 0
// scaled(uint256,uint256,uint256) 1 0xffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff 2 -> revert hex:4e487b71 17
// scaled(uint256,uint256,uint256) 9 1000 77 -> 116843
// whichError(uint256,uint256) 0 0 -> revert hex:4e487b71 17
// whichError(uint256,uint256) 1 0 -> revert hex:4e487b71 18
// whichError(uint256,uint256) 1 1 -> 3
