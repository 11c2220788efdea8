// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import "../src/Sensor.sol";
import "./Vm.sol";

contract Puppet {
    function ask(Sensor sensor) external {
        vm.prank(ALICE);
        sensor.parties();
        sensor.parties();
    }
}

contract SensorTest {
    Sensor sensor = new Sensor();

    function test_defaults() public view {
        sensor.parties();
        sensor.surroundings();
        sensor.parentHash();
    }

    function test_changedBlock() public {
        vm.warp(11);
        vm.roll(12);
        vm.chainId(13);
        vm.fee(14);
        vm.prevrandao(15);
        vm.coinbase(ALICE);
        vm.txGasPrice(16);
        sensor.surroundings();
        sensor.parentHash();
        vm.setBlockhash(11, "parent");
        sensor.parentHash();
    }

    function test_pranks() public {
        vm.startPrank(ALICE, address(0xb0b));
        sensor.parties();
        sensor.parties();
        vm.stopPrank();
        sensor.parties();
        new Puppet().ask(sensor);
    }

    function test_gas() public view {
        sensor.gasLeft();
    }

    function test_codeHash() public view {
        sensor.codeHash();
    }
}
