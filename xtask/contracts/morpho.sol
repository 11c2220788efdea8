// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {Morpho} from "@morpho-org/morpho-blue/src/Morpho.sol";
import {MarketParams} from "@morpho-org/morpho-blue/src/interfaces/IMorpho.sol";
import {OracleMock} from "@morpho-org/morpho-blue/src/mocks/OracleMock.sol";
import {Token, funded, other, variant} from "./Token.sol";

contract Calls {
    Morpho immutable morpho = new Morpho(address(this));
    OracleMock immutable oracle = new OracleMock();
    MarketParams market = MarketParams(address(token()), address(token()), address(oracle), address(0), 0.8e18);

    constructor() {
        oracle.setPrice(1e36);
        morpho.enableIrm(address(0));
        morpho.enableLltv(market.lltv);
    }

    function createMarket() external { morpho.createMarket(market); }
    function supply() external { morpho.supply(market, 1e22 * uint256(variant()), 0, address(this), ""); }
    function supplyCollateral() external { morpho.supplyCollateral(market, 1e21 * uint256(variant()), address(this), ""); }
    function borrow() external { morpho.borrow(market, 1e20 * uint256(variant()), 0, address(this), other()); }
    function repay() external { morpho.repay(market, 1e19 * uint256(variant()), 0, address(this), ""); }
    function withdraw() external { morpho.withdraw(market, 1e20 * uint256(variant()), 0, address(this), other()); }

    function token() internal returns (Token) { return funded(new Token(), address(morpho)); }
}
