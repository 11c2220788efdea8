// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// The cheatcodes that these tests use.
interface Vm {
    function addr(uint256) external returns (address);
    function chainId(uint256) external;
    function cloneAccount(address, address) external;
    function coinbase(address) external;
    function copyStorage(address, address) external;
    function deal(address, uint256) external;
    function deployCode(string calldata, bytes calldata) external returns (address);
    function etch(address, bytes calldata) external;
    function expectEmit() external;
    function expectRevert() external;
    function fee(uint256) external;
    function mockCall(address, bytes calldata, bytes calldata) external;
    function mockCallRevert(address, bytes calldata, bytes calldata) external;
    function mockFunction(address, address, bytes calldata) external;
    function prank(address) external;
    function prevrandao(uint256) external;
    function revertToState(uint256) external returns (bool);
    function roll(uint256) external;
    function setArbitraryStorage(address) external;
    function setBlockhash(uint256, bytes32) external;
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
    function signAndAttachDelegation(address, uint256) external;
    function skip(bool) external;
    function snapshotState() external returns (uint256);
    function startPrank(address, address) external;
    function stopPrank() external;
    function store(address, bytes32, bytes32) external;
    function txGasPrice(uint256) external;
    function warp(uint256) external;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
address constant ALICE = address(0xa11ce);
