// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {IAaveIncentivesController} from "@aave/core-v3/contracts/interfaces/IAaveIncentivesController.sol";
import {PriceOracle} from "@aave/core-v3/contracts/mocks/oracle/PriceOracle.sol";
import {PoolAddressesProvider} from "@aave/core-v3/contracts/protocol/configuration/PoolAddressesProvider.sol";
import {ReserveConfiguration} from "@aave/core-v3/contracts/protocol/libraries/configuration/ReserveConfiguration.sol";
import {DataTypes} from "@aave/core-v3/contracts/protocol/libraries/types/DataTypes.sol";
import {DefaultReserveInterestRateStrategy} from "@aave/core-v3/contracts/protocol/pool/DefaultReserveInterestRateStrategy.sol";
import {Pool} from "@aave/core-v3/contracts/protocol/pool/Pool.sol";
import {AToken} from "@aave/core-v3/contracts/protocol/tokenization/AToken.sol";
import {StableDebtToken} from "@aave/core-v3/contracts/protocol/tokenization/StableDebtToken.sol";
import {VariableDebtToken} from "@aave/core-v3/contracts/protocol/tokenization/VariableDebtToken.sol";
import {Token, funded, other, variant} from "./Token.sol";

contract Calls {
    using ReserveConfiguration for DataTypes.ReserveConfigurationMap;

    uint256 constant VARIABLE_RATE = 2;
    PoolAddressesProvider immutable provider = new PoolAddressesProvider("Market", address(this));
    PriceOracle immutable oracle = new PriceOracle();
    Pool immutable pool = new Pool(provider);
    address collateral;
    address loan;

    constructor() {
        provider.setAddress("POOL_CONFIGURATOR", address(this));
        provider.setPriceOracle(address(oracle));
        pool.initialize(provider);
        address rates = address(new DefaultReserveInterestRateStrategy(provider, 0.8e27, 0, 0.04e27, 0.6e27, 0.005e27, 0.6e27, 0.01e27, 0.08e27, 0.2e27));
        (collateral, loan) = (list(rates), list(rates));
        pool.supply(loan, 1e24, other(), 0);
    }

    function supply() external { pool.supply(collateral, 1e22 * uint256(variant()), address(this), 0); }
    function borrow() external { pool.borrow(loan, 1e21 * uint256(variant()), VARIABLE_RATE, 0, address(this)); }
    function repay() external { pool.repay(loan, 1e20 * uint256(variant()), VARIABLE_RATE, address(this)); }
    function withdraw() external { pool.withdraw(collateral, 1e21 * uint256(variant()), address(this)); }

    /// Lists a new asset, as the pool's configurator would.
    function list(address rates) internal returns (address asset) {
        asset = address(funded(new Token(), address(pool)));
        oracle.setAssetPrice(asset, 1e8);

        IAaveIncentivesController none;
        AToken deposits = new AToken(pool);
        deposits.initialize(pool, address(0xfee), asset, none, 18, "Deposits", "DEP", "");
        StableDebtToken stableDebt = new StableDebtToken(pool);
        stableDebt.initialize(pool, asset, none, 18, "Stable debt", "STA", "");
        VariableDebtToken variableDebt = new VariableDebtToken(pool);
        variableDebt.initialize(pool, asset, none, 18, "Variable debt", "VAR", "");
        pool.initReserve(asset, address(deposits), address(stableDebt), address(variableDebt), rates);

        DataTypes.ReserveConfigurationMap memory configuration;
        configuration.setDecimals(18);
        configuration.setActive(true);
        configuration.setBorrowingEnabled(true);
        configuration.setLtv(7500);
        configuration.setLiquidationThreshold(8000);
        configuration.setReserveFactor(1000);
        pool.setConfiguration(asset, configuration);
    }
}
