pragma experimental next;

struct Account { uint128 owed; uint128 paid; }
struct Cursor { Account storage account; bytes calldata rest; uint256[] slice window; }

contract C {
    mapping(uint256 => Account) public accounts;
    uint256[] kept;

    function rebinds() external returns (uint128, uint128) {
        Account storage[] memory due = new Account storage[](2);
        due[0] = accounts[1];
        due[0].owed = 5;
        due[0] = accounts[2];
        due[0].owed = 6;
        due[1] = due[0];
        delete due[0];
        due[1].owed++;
        return (accounts[1].owed, accounts[2].owed);
    }

    function slotZeroIsNotNull() external returns (uint256) {
        mapping(uint256 => Account) storage[1] memory maps;
        maps[0] = accounts;
        return maps[0][1].owed;
    }

    function isNull() external view returns (uint256) { Cursor memory cursor; return cursor.account.owed; }
    function isEmpty() external pure returns (uint256) { Cursor memory c; return c.rest.length + c.window.length; }

    function fields(bytes calldata data) external returns (bytes1, uint256, uint128) {
        uint256[] memory all = new uint256[](4);
        Cursor memory cursor = Cursor(accounts[3], data[1:], all[2:]);
        cursor.rest = cursor.rest[1:];
        cursor.window[1] = 9;
        cursor.account.paid = 4;
        return (cursor.rest[0], all[3], accounts[3].paid);
    }

    function slices(uint256[] memory all) external returns (uint256[] memory, uint256[] memory, uint256[] memory) {
        uint256[] slice middle = all[1:][:2];
        uint256[] memory copy = middle;
        middle[0] = 50;
        kept = middle;
        return (all, copy, kept);
    }

    function outside(uint256 i) external pure returns (uint256) { return (new uint256[](5))[1:3][i]; }

    function text(bytes memory data) external pure returns (bytes memory, bool) {
        bytes slice tail = data[2:];
        tail[0] = "X";
        return (bytes.concat(tail, data[:1]), keccak256(tail[1:]) == keccak256("de"));
    }
}
// ----
// rebinds() -> 5 7
// slotZeroIsNotNull() -> 5
// isNull() -> revert hex:4e487b71 81
// isEmpty() -> 0
// fields(bytes) 32 4 "abcd" -> "c" 9 4
// slices(uint256[]) 32 4 1 2 3 4 -> 96 256 352 4 1 50 3 4 2 2 3 2 50 3
// slices(uint256[]) 32 2 1 2 -> revert hex:4e487b71 50
// outside(uint256) 1 -> 0
// outside(uint256) 2 -> revert hex:4e487b71 50
// text(bytes) 32 5 "abcde" -> 64 1 4 "Xdea"
