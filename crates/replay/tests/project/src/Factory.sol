// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

contract Counter {
    uint256 public count;

    constructor(uint256 start) {
        count = start;
    }

    function add(uint8 step) external returns (uint256) {
        return count += step;
    }
}

contract Factory {
    function make(bytes32 salt, uint256 start) external returns (Counter) {
        return new Counter{salt: salt}(start);
    }

    function predict(bytes32 salt, uint256 start) external view returns (address) {
        bytes32 code = keccak256(abi.encodePacked(type(Counter).creationCode, start));
        return address(uint160(uint256(keccak256(abi.encodePacked(hex"ff", this, salt, code)))));
    }
}
