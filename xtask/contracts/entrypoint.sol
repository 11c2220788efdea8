// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {SimpleAccount} from "@account-abstraction/contracts/accounts/SimpleAccount.sol";
import {EntryPoint} from "@account-abstraction/contracts/core/EntryPoint.sol";
import {PackedUserOperation} from "@account-abstraction/contracts/interfaces/PackedUserOperation.sol";
import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {SIGNER, sign} from "./Signer.sol";
import {Token, other, variant} from "./Token.sol";

contract Calls {
    Token immutable token = new Token();
    EntryPoint immutable entryPoint = new EntryPoint();
    address immutable account = address(new ERC1967Proxy(address(new SimpleAccount(entryPoint)), abi.encodeCall(SimpleAccount.initialize, (SIGNER))));
    PackedUserOperation[] operations;

    constructor() {
        token.mint(account, 1e24);
        for (uint256 nonce; nonce < 4; ++nonce) {
            PackedUserOperation memory operation;
            operation.sender = account;
            operation.nonce = nonce;
            bytes memory transfer = abi.encodeCall(token.transfer, (other(), 1e18 * uint256(variant())));
            operation.callData = abi.encodeWithSignature("execute(address,uint256,bytes)", token, 0, transfer);
            operation.accountGasLimits = bytes32(uint256(200_000) << 128 | 200_000);
            (uint8 v, bytes32 r, bytes32 s) = sign(entryPoint.getUserOpHash(operation));
            operation.signature = abi.encodePacked(r, s, v);
            operations.push(operation);
        }
    }

    function handleOne() external { handle(0, 1); }
    function handleThree() external { handle(1, 3); }

    function handle(uint256 first, uint256 count) internal {
        PackedUserOperation[] memory bundle = new PackedUserOperation[](count);
        for (uint256 i; i < count; ++i) bundle[i] = operations[first + i];
        entryPoint.handleOps(bundle, payable(other()));
        // The entry point does not revert when an operation does.
        require(token.balanceOf(other()) == (first + count) * 1e18 * uint256(variant()));
    }
}
