// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Vault} from "./Vault.sol";

contract Factory {
    Vault public last;

    function make(uint16 rate) external {
        last = new Vault{salt: bytes32(uint256(rate))}(msg.sender, rate, "made");
    }
}
