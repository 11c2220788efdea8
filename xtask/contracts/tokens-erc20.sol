// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {Token, other, variant} from "./Token.sol";

contract Calls {
    Token immutable token = new Token();

    function mint() external { token.mint(address(this), 1e24 * uint256(variant())); }
    function transfer() external { token.transfer(other(), 1e18 * uint256(variant())); }
    function approve() external { token.approve(address(this), 1e20 * uint256(variant())); }
    function transferFrom() external { token.transferFrom(address(this), other(), 1e18 * uint256(variant())); }
    function balanceOf() external view { require(token.balanceOf(other()) == 2e18 * uint256(variant())); }
    function name() external view { require(bytes(token.name()).length == 5); }
}
