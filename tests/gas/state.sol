contract C {
    string public name = "a name that is longer than a word";
    mapping(address => uint256) balances;
    // call: name()
    // call: rename(string) 32 3 "new"
    function rename(string calldata to) external { name = to; }
    // call: twice()
    function twice() external { balances[msg.sender] += 1; balances[address(this)] = balances[msg.sender]; }
    // call: ask()
    function ask() external view returns (string memory) { return this.name(); }
    // call: pay() value:5
    function pay() external payable { payable(address(0xbeef)).transfer(msg.value); }
    // call: digest(bytes) 32 33 1 2
    function digest(bytes calldata data) external pure returns (bytes32) { return sha256(data); }
    // call: raw
    receive() external payable {}
    // call: raw hex:01020304
    fallback() external { balances[msg.sender] = 1; }
}
// ----
// ask(): 592 + gas(this.name) + 0.1·returndata.length + memory(160 + returndata.length)
// digest(bytes): 358 + 0.47·data.length + 0.1·returndata.length + memory(128 + data.length + returndata.length)
// fallback: 22346
// name(): 4568 + 67.32·name.length + memory(255 + name.length)
// pay(): 39315 + gas(payable(address(0xbeef)).transfer) + 0.1·returndata.length + memory(returndata.length)
// receive: 158
// rename(string): 87685 + 692.41·name.length + 692.41·to.length
// twice(): 44494
