// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Fees} from "./Fees.sol";

contract Vault {
    address public immutable owner;
    uint16 public immutable rate;
    string public name;
    mapping(address => uint256) public owed;

    constructor(address owner_, uint16 rate_, string memory name_) {
        owner = owner_;
        rate = rate_;
        name = name_;
    }

    function deposit() external payable {
        Fees.charge(owed, msg.sender, msg.value * rate / 10_000);
    }
}
