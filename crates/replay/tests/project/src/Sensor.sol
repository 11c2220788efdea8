// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// Reports what code can see of its surroundings.
contract Sensor {
    function parties() external view returns (address, address, uint256, uint256) {
        return (msg.sender, tx.origin, msg.sender.balance, tx.origin.balance);
    }

    function surroundings() external view returns (uint256[8] memory) {
        return [
            block.timestamp,
            block.number,
            block.chainid,
            block.basefee,
            block.prevrandao,
            block.gaslimit,
            uint160(address(block.coinbase)),
            tx.gasprice
        ];
    }

    function parentHash() external view returns (bytes32) {
        return blockhash(block.number - 1);
    }

    function gasLeft() external view returns (uint256) {
        return gasleft();
    }

    function codeHash() external view returns (bytes32) {
        return address(this).codehash;
    }
}
