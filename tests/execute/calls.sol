// ewasm: create2
library Counter {
    function bump(uint256[] storage list, uint256 by) external returns (uint256) { list.push(by); return list.length; }
}
contract Child {
    uint256 public immutable seed;
    error Refused(uint256 code);
    constructor(uint256 given) payable { seed = given; }
    function fail(uint256 how) external pure returns (uint256) {
        if (how == 1) revert("no");
        if (how == 2) revert Refused(5);
        return 10 / how;
    }
}
contract C {
    using Counter for uint256[];
    event Made(uint256 indexed seed, string indexed name, bytes note);
    uint256[] list;
    Child child = new Child{salt: bytes32(0)}(3);

    function make(uint256 seed) external payable returns (uint256, uint256) {
        Child made = new Child{value: msg.value}(seed);
        emit Made(seed, "child", "new");
        return (made.seed(), address(made).balance);
    }
    function attempt(uint256 how) external view returns (uint256, bytes memory) {
        try child.fail(how) returns (uint256 result) { return (result, ""); }
        catch Error(string memory reason) { return (100, bytes(reason)); }
        catch Panic(uint256 code) { return (200 + code, ""); }
        catch (bytes memory data) { return (300, data); }
    }
    function onlyPanic(uint256 how) external view returns (uint256) {
        try child.fail(how) returns (uint256 result) { return result; } catch Panic(uint256 code) { return code; }
    }
    function linked() external returns (uint256) { return list.bump(4) + list.bump(5); }
    function nobody() external returns (uint256) { return Child(address(0xdead)).seed(); }
    receive() external payable { list.push(msg.value); }
}
// ----
// make(uint256) 8 value:50 -> 8 50
//   log 0xafc1aec183dd11d17207103efd9cb5f1e77ba9d5ea52ee293d22d48dc2ae3acb 8 0xef5b8fe8789ed448b54018e6e47371bfa696902c135a273e35ad0d4cf6df057e | 32 3 "new"
// attempt(uint256) 5 -> 2 64 0
// attempt(uint256) 1 -> 100 64 2 "no"
// attempt(uint256) 0 -> 218 64 0
// attempt(uint256) 2 -> 300 64 36 0x590a515100000000000000000000000000000000000000000000000000000000 0x500000000000000000000000000000000000000000000000000000000
// onlyPanic(uint256) 1 -> revert hex:08c379a0 32 2 "no"
// raw value:1 ->
// linked() -> 5
// linked() value:1 -> revert
// nobody() -> revert
// raw hex:01 -> revert
