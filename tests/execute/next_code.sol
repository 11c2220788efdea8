pragma experimental next;

struct Tier { uint8 level; int16 shift; string name; uint32[] limits; }

function total(uint32[] code limits) pure returns (uint256 sum) {
    for (uint256 i; i < limits.length; ++i) sum += limits[i];
}

abstract contract Base {
    bytes code public greeting = "hello, world";
}

contract C is Base {
    uint256 public before = 7;
    uint256[] code public squares;
    Tier[2] code tiers;
    uint256 public whileBuilding;
    uint256[] kept;
    bytes code[] words;

    constructor(uint256 n) {
        squares = new uint256[](n);
        for (uint256 i; i < n; ++i) squares[i] = i * i;
        uint32[] memory limits = new uint32[](2);
        (limits[0], limits[1]) = (10, 20);
        tiers[1] = Tier(3, -5, "gold", limits);
        tiers[0].name = "a name that is longer than one word of code";
        tiers[1].limits[0] += 1;
        whileBuilding = total(tiers[1].limits);
    }

    function tier(uint256 i) external view returns (Tier memory) { return tiers[i]; }
    function shift(uint256 i) external view returns (int16) { return tiers[i].shift; }
    function limit(uint256 i) external view returns (uint256) { return total(tiers[i].limits); }
    function part(uint256 from, uint256 to) external view returns (uint256[] memory) { return squares[from:to]; }
    function hash() external view returns (bool) { return keccak256(greeting[7:]) == keccak256("world"); }
    function packed() external view returns (bytes memory) { return abi.encodePacked(greeting[:5], tiers[1].name); }

    function copies() external returns (uint256, uint256, uint256) {
        uint256[] memory copy = squares;
        copy[2] = 100;
        kept = squares;
        return (copy[2], kept[3], squares[2]);
    }

    function word() external returns (bytes memory first, uint256 length) {
        words.push(greeting[7:]);
        words.push();
        (first, length) = (words[0], words[1].length);
        delete words;
    }

    function secondSlot() external view returns (uint256 value) { assembly { value := sload(1) } }
}
// ----
// constructor 4 ->
// squares(uint256) 3 -> 9
// squares(uint256) 4 -> revert
// whileBuilding() -> 31
// secondSlot() -> 31
// greeting() -> 32 12 "hello, world"
// tier(uint256) 1 -> 32 3 -5 128 192 4 "gold" 2 11 20
// tier(uint256) 0 -> 32 0 0 128 224 43 "a name that is longer than one w" "ord of code" 0
// tier(uint256) 2 -> revert hex:4e487b71 50
// shift(uint256) 1 -> -5
// limit(uint256) 1 -> 31
// limit(uint256) 0 -> 0
// part(uint256,uint256) 1 3 -> 32 2 1 4
// part(uint256,uint256) 4 4 -> 32 0
// part(uint256,uint256) 3 2 -> revert hex:4e487b71 50
// part(uint256,uint256) 0 5 -> revert hex:4e487b71 50
// hash() -> 1
// packed() -> 32 9 "hellogold"
// copies() -> 100 9 4
// word() -> 64 0 5 "world"
