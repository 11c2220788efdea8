// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {ERC20, ERC20Permit} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Permit.sol";
import {SIGNER, sign} from "./Signer.sol";
import {other, variant} from "./Token.sol";

contract PermitToken is ERC20("Permit", "PER"), ERC20Permit("Permit") {
    constructor() { _mint(SIGNER, 1e24); }
}

contract Calls {
    bytes32 constant PERMIT = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
    PermitToken immutable token = new PermitToken();
    bytes32 immutable domain = token.DOMAIN_SEPARATOR();

    function permit() external {
        uint256 value = 1e20 * uint256(variant());
        bytes32 message = keccak256(abi.encode(PERMIT, SIGNER, address(this), value, 0, block.timestamp));
        (uint8 v, bytes32 r, bytes32 s) = sign(keccak256(abi.encodePacked(hex"1901", domain, message)));
        token.permit(SIGNER, address(this), value, block.timestamp, v, r, s);
    }
    function transferFrom() external { token.transferFrom(SIGNER, other(), 1e18 * uint256(variant())); }
}
