// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// One for the calls that are measured. Those that make a profile come from other accounts, and so have other values.
function variant() view returns (uint8) {
    return uint8(uint160(tx.origin) & 3);
}

function other() view returns (address) {
    return address(uint160(0xbeee) + variant());
}

contract Token is ERC20("Token", "TOK") {
    function mint(address to, uint256 amount) external {
        _mint(to, amount);
    }
}

/// A token of which the caller holds plenty, and `spender` may take all.
function funded(Token token, address spender) returns (Token) {
    address own;
    assembly { own := address() }
    token.mint(own, 1e30);
    token.approve(spender, type(uint256).max);
    return token;
}
