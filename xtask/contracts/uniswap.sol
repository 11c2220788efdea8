// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {PoolManager} from "@uniswap/v4-core/src/PoolManager.sol";
import {IHooks} from "@uniswap/v4-core/src/interfaces/IHooks.sol";
import {TickMath} from "@uniswap/v4-core/src/libraries/TickMath.sol";
import {PoolModifyLiquidityTest} from "@uniswap/v4-core/src/test/PoolModifyLiquidityTest.sol";
import {PoolSwapTest} from "@uniswap/v4-core/src/test/PoolSwapTest.sol";
import {Currency} from "@uniswap/v4-core/src/types/Currency.sol";
import {PoolKey} from "@uniswap/v4-core/src/types/PoolKey.sol";
import {ModifyLiquidityParams, SwapParams} from "@uniswap/v4-core/src/types/PoolOperation.sol";
import {Token, funded, variant} from "./Token.sol";

contract Calls {
    PoolManager immutable manager = new PoolManager(address(this));
    PoolModifyLiquidityTest immutable provider = new PoolModifyLiquidityTest(manager);
    PoolSwapTest immutable router = new PoolSwapTest(manager);
    int24 immutable width = int24(uint24(variant()));
    PoolKey key;

    constructor() {
        (Currency a, Currency b) = (currency(), currency());
        key = PoolKey(a < b ? a : b, a < b ? b : a, 3000, 60, IHooks(address(0)));
    }

    function initialize() external { manager.initialize(key, 1 << 96); }
    function addLiquidity() external { provider.modifyLiquidity(key, ModifyLiquidityParams(-6000 * width, 6000 * width, 1e21, 0), ""); }
    function addNarrowLiquidity() external { provider.modifyLiquidity(key, ModifyLiquidityParams(-120 * width, 120 * width, 1e21, 0), ""); }
    function swap() external { router.swap(key, SwapParams(false, -1e18 * int256(width), TickMath.MAX_SQRT_PRICE - 1), PoolSwapTest.TestSettings(false, false), ""); }
    function swapAcrossTicks() external { router.swap(key, SwapParams(true, 5e19 * int256(width), TickMath.MIN_SQRT_PRICE + 1), PoolSwapTest.TestSettings(false, false), ""); }

    function currency() internal returns (Currency) {
        Token token = funded(new Token(), address(provider));
        token.approve(address(router), type(uint256).max);
        return Currency.wrap(address(token));
    }
}
