// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {Safe} from "@safe-global/safe-smart-account/contracts/Safe.sol";
import {Enum} from "@safe-global/safe-smart-account/contracts/libraries/Enum.sol";
import {SafeProxy} from "@safe-global/safe-smart-account/contracts/proxies/SafeProxy.sol";
import {Token, other, variant} from "./Token.sol";

contract Calls {
    Token immutable token = new Token();
    Safe immutable safe = Safe(payable(new SafeProxy(address(new Safe()))));
    address[] owners = [address(this), other(), address(0xcafe)];

    constructor() { token.mint(address(safe), 1e24); }

    function setup() external { safe.setup(owners, 1, address(0), "", address(0), address(0), 0, payable(0)); }
    function execTransaction() external { execute(address(token), abi.encodeCall(token.transfer, (other(), 1e18 * uint256(variant())))); }
    function addOwner() external { execute(address(safe), abi.encodeCall(safe.addOwnerWithThreshold, (address(uint160(0xf00c) + variant()), 1))); }
    function getOwners() external view { require(safe.getOwners().length == 4); }

    /// An owner who sends the transaction needs no signature of the curve.
    function execute(address to, bytes memory data) internal {
        bytes memory approval = abi.encodePacked(uint256(uint160(address(this))), uint256(0), uint8(1));
        require(safe.execTransaction(to, 0, data, Enum.Operation.Call, 0, 0, 0, address(0), payable(0), approval));
    }
}
