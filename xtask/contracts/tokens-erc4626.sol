// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {ERC20, ERC4626} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
import {Token, funded, other, variant} from "./Token.sol";

contract Vault is ERC4626 {
    constructor(Token asset) ERC20("Vault", "VLT") ERC4626(asset) {}
}

contract Calls {
    Token immutable token = new Token();
    Vault immutable vault = new Vault(token);

    constructor() { funded(token, address(vault)); }

    function deposit() external { vault.deposit(1e20 * uint256(variant()), address(this)); }
    function mint() external { vault.mint(1e19 * uint256(variant()), address(this)); }
    function withdraw() external { vault.withdraw(1e18 * uint256(variant()), other(), address(this)); }
    function redeem() external { vault.redeem(1e18 * uint256(variant()), other(), address(this)); }
    function convertToAssets() external view { require(vault.convertToAssets(4 + variant()) == 4 + variant()); }
}
