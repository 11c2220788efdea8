// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {OTHER, Token} from "./Token.sol";

contract Calls {
    Token immutable token = new Token();

    function mint() external { token.mint(address(this), 1e24); }
    function transfer() external { token.transfer(OTHER, 1e18); }
    function approve() external { token.approve(address(this), 1e20); }
    function transferFrom() external { token.transferFrom(address(this), OTHER, 1e18); }
    function balanceOf() external view { require(token.balanceOf(OTHER) == 2e18); }
    function name() external view { require(bytes(token.name()).length == 5); }
}
