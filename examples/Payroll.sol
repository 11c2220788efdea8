// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

contract Payroll {
    mapping(address => uint256) public balanceOf;

    event Paid(address indexed payer, uint256 total);

    error TooLittle(uint256 balance, uint256 needed);

    function deposit() external payable {
        balanceOf[msg.sender] += msg.value;
    }

    function distribute(address[] calldata receivers, uint256 amount) external {
        uint256 total = amount * receivers.length;
        charge(msg.sender, total);
        for (uint256 i; i < receivers.length; ++i) {
            balanceOf[receivers[i]] += amount;
        }
        emit Paid(msg.sender, total);
    }

    function withdraw(uint256 amount) external {
        charge(msg.sender, amount);
        (bool sent,) = msg.sender.call{value: amount}("");
        require(sent);
    }

    function charge(address payer, uint256 amount) private {
        uint256 balance = balanceOf[payer];
        if (balance < amount) revert TooLittle(balance, amount);
        balanceOf[payer] = balance - amount;
    }
}
