// Callees and the arms of branches that load what has been loaded before, with and without a write in between.
contract C {
    struct Market { uint128 assets; uint128 shares; uint256 updated; }
    mapping(uint256 => Market) markets;
    uint256 total;

    /// @custom:inline never
    function accrue(uint256 id) internal returns (uint256 elapsed) {
        elapsed = 100 - markets[id].updated;
        markets[id].updated += 10;
    }
    /// @custom:inline never
    function accrueAfter(uint256 id, uint256 other) internal returns (uint256) {
        markets[other].updated = 50;
        return markets[id].updated;
    }
    /// @custom:inline never
    function readTotal() internal view returns (uint256) { return total + 1; }

    function setTotal(uint256 value) external { total = value; }

    function twice(uint256 id) external returns (uint256, uint256) {
        require(markets[id].updated < 100);
        uint256 first = accrue(id);
        require(markets[id].updated < 100);
        return (first, accrue(id));
    }

    function aliased(uint256 id, uint256 other) external returns (uint256) {
        require(markets[id].updated < 100);
        return accrueAfter(id, other);
    }

    function reentered(uint256 value) external returns (uint256) {
        require(total < 100);
        this.setTotal(value);
        return readTotal();
    }

    function arms(uint256 id, uint256 other, bool writes) external returns (uint256 result) {
        if (writes) {
            markets[other].assets += 7;
            result = markets[id].assets;
        } else {
            result = 1000 + markets[id].assets;
        }
        result += markets[id].assets;
    }

    function sameArms(uint256 id, uint256 divisor) external view returns (uint256 result) {
        if (id > 1) result = 1000 / divisor + markets[id].assets;
        else result = markets[id].shares + 1;
        result += markets[id].assets;
    }
}
// ----
// twice(uint256) 1 -> 100 90
// aliased(uint256,uint256) 1 2 -> 20
// aliased(uint256,uint256) 1 1 -> 50
// reentered(uint256) 41 -> 42
// arms(uint256,uint256,bool) 2 2 1 -> 14
// arms(uint256,uint256,bool) 2 3 1 -> 14
// arms(uint256,uint256,bool) 2 2 0 -> 1014
// sameArms(uint256,uint256) 2 10 -> 114
// sameArms(uint256,uint256) 2 0 -> revert hex:4e487b71 18
// sameArms(uint256,uint256) 1 0 -> 1
