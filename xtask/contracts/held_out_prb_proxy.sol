// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {IPRBProxy} from "@prb/proxy/src/interfaces/IPRBProxy.sol";
import {PRBProxyRegistry} from "@prb/proxy/src/PRBProxyRegistry.sol";
import {Token, other, variant} from "./Token.sol";

contract Payer {
    function pay(Token token, address to, uint256 amount) external { token.transfer(to, amount); }
}

contract Calls {
    Token immutable token = new Token();
    Payer immutable payer = new Payer();
    PRBProxyRegistry immutable registry = new PRBProxyRegistry();
    IPRBProxy immutable proxy = registry.deploy();

    constructor() { token.mint(address(proxy), 1e24); }

    function execute() external { proxy.execute(address(payer), abi.encodeCall(payer.pay, (token, other(), 1e18 * uint256(variant())))); }
    function setPermission() external { registry.setPermission(other(), address(payer), true); }
    function getPermission() external view { require(registry.getPermissionByOwner(address(this), other(), address(payer))); }
}
