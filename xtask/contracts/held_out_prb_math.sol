// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {SD59x18, sd} from "@prb/math/src/SD59x18.sol";
import {UD60x18, ud} from "@prb/math/src/UD60x18.sol";
import {variant} from "./Token.sol";

contract Curves {
    function compound(UD60x18 rate, uint256 periods) external pure returns (UD60x18) { return (ud(1e18) + rate).powu(periods); }
    function power(UD60x18 base, UD60x18 exponent) external pure returns (UD60x18) { return base.pow(exponent); }
    function mean(UD60x18 a, UD60x18 b) external pure returns (UD60x18) { return a.gm(b); }
    function decay(SD59x18 price, SD59x18 rate, SD59x18 time) external pure returns (SD59x18) { return price * (-rate * time).exp(); }
}

contract Calls {
    Curves immutable curves = new Curves();

    function compound() external view { require(curves.compound(ud(0.01e18), 364 + uint256(variant())) > ud(37e18)); }
    function power() external view { require(curves.power(ud(2.5e18 * uint256(variant())), ud(1.5e18)) > ud(3.9e18)); }
    function mean() external view { require(curves.mean(ud(4e18), ud(9e18 * uint256(variant()) ** 2)) == ud(6e18 * uint256(variant()))); }
    function decay() external view { require(curves.decay(sd(100e18), sd(0.1e18), sd(3e18 * int256(uint256(variant())))) < sd(75e18)); }
}
