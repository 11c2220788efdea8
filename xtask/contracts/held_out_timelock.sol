// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {TimelockController} from "@openzeppelin/contracts/governance/TimelockController.sol";
import {Token, other, variant} from "./Token.sol";

contract Calls {
    Token immutable token = new Token();
    address[] members = [address(this)];
    TimelockController immutable timelock = new TimelockController(10, members, members, address(this));
    address[] targets = [address(token), address(token)];
    uint256[] values = [0, 0];
    bytes[] calls = [abi.encodeCall(token.mint, (other(), variant())), abi.encodeCall(token.approve, (other(), variant()))];

    function schedule() external { timelock.schedule(address(token), 0, calls[0], 0, 0, 10); }
    function scheduleBatch() external { timelock.scheduleBatch(targets, values, calls, 0, 0, 10); }
    function execute() external { timelock.execute(address(token), 0, calls[0], 0, 0); }
    function executeBatch() external { timelock.executeBatch(targets, values, calls, 0, 0); }
    function grantRole() external { timelock.grantRole(keccak256("PROPOSER_ROLE"), other()); }
}
