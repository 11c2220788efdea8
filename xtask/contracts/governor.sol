// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {Governor} from "@openzeppelin/contracts/governance/Governor.sol";
import {GovernorCountingSimple} from "@openzeppelin/contracts/governance/extensions/GovernorCountingSimple.sol";
import {GovernorVotes} from "@openzeppelin/contracts/governance/extensions/GovernorVotes.sol";
import {ERC20, ERC20Votes} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Votes.sol";
import {EIP712} from "@openzeppelin/contracts/utils/cryptography/EIP712.sol";
import {variant} from "./Token.sol";

/// Its clock moves when it is told to.
contract Votes is ERC20("Votes", "VOT"), EIP712("Votes", "1"), ERC20Votes {
    uint48 time = 1;

    constructor() { _mint(msg.sender, 1e24); }

    function tick() external { time += 2; }
    function clock() public view override returns (uint48) { return time; }
    function _update(address from, address to, uint256 value) internal override(ERC20, ERC20Votes) { super._update(from, to, value); }
}

contract Council is Governor("Council"), GovernorCountingSimple, GovernorVotes {
    constructor(Votes votes) GovernorVotes(votes) {}

    function votingDelay() public pure override returns (uint256) { return 1; }
    function votingPeriod() public pure override returns (uint256) { return 2; }
    function quorum(uint256) public pure override returns (uint256) { return 1e18; }
}

contract Calls {
    Votes immutable votes = new Votes();
    Council immutable council = new Council(votes);
    address[] targets = [address(votes), address(votes)];
    uint256[] values = [0, 0];
    bytes[] calls = [abi.encodeCall(votes.approve, (address(1), 1 + variant())), abi.encodeCall(votes.tick, ())];
    uint256 id;

    function delegate() external { votes.delegate(address(this)); }
    function transfer() external { votes.transfer(address(1), 1e18 * uint256(variant())); }
    function propose() external { id = council.propose(targets, values, calls, "Approve, and move the clock"); }
    function castVote() external { votes.tick(); council.castVote(id, 1); }
    function execute() external { votes.tick(); council.execute(targets, values, calls, keccak256("Approve, and move the clock")); }
}
