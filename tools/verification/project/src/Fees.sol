// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

library Fees {
    function charge(mapping(address => uint256) storage owed, address payer, uint256 fee) external {
        owed[payer] += fee;
    }
}
