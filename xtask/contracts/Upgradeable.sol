// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {UUPSUpgradeable} from "@openzeppelin/contracts/proxy/utils/UUPSUpgradeable.sol";

/// An implementation for a UUPS proxy. Each deployment counts in steps of its own size.
contract Counter is UUPSUpgradeable {
    address immutable admin = msg.sender;
    uint256 immutable step;
    uint256 public count;

    constructor(uint256 size) {
        step = size;
    }

    function advance() external {
        count += step;
    }

    function _authorizeUpgrade(address) internal view override {
        require(msg.sender == admin);
    }
}
