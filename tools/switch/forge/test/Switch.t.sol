// SPDX-License-Identifier: MIT
pragma solidity 0.8.26;

import {Late} from "../contracts/Late.sol";

interface Vm {
    function deployCode(string calldata artifact) external returns (address);
    function getCode(string calldata artifact) external view returns (bytes memory);
    function readFile(string calldata path) external view returns (string memory);
    function parseJsonBytes(string calldata json, string calldata key) external pure returns (bytes memory);
}

/// A test and a script. Both print hashes of code that they come by in different ways.
contract Switch {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

    event log_named_bytes32(string name, bytes32 value);

    function testEachReleaseCounts() external {
        require(Late(vm.deployCode("Old.sol")).next(255) == 0);
        require(Late(vm.deployCode("Early.sol")).next(1) == 2);
        require(Late(vm.deployCode("Restricted.sol")).next(2) == 3);
        require(new Late().next(3) == 4);
        run();
    }

    function run() public {
        emit log_named_bytes32("old", vm.deployCode("Old.sol").codehash);
        emit log_named_bytes32("new", address(new Late()).codehash);
        emit log_named_bytes32("deployed", vm.deployCode("Early.sol").codehash);
        emit log_named_bytes32("restricted", keccak256(vm.getCode("Restricted.sol")));
        // Nothing imports this one, so a script does not build it, and may or may not find it.
        try vm.getCode("Mock.sol") returns (bytes memory code) {
            emit log_named_bytes32("mock", keccak256(code));
        } catch {}
        string memory artifact = vm.readFile("out/Early.sol/Early.json");
        emit log_named_bytes32("read", keccak256(vm.parseJsonBytes(artifact, ".bytecode.object")));
    }
}
