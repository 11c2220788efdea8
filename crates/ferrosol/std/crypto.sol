// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

/// The account that signed `hash`, or zero if the signature is not valid.
function ecrecover(bytes32 hash, uint8 v, bytes32 r, bytes32 s) pure returns (address) {
    return builtin.ecrecover(hash, v, r, s);
}

function sha256(bytes memory data) pure returns (bytes32) {
    return builtin.sha256(data);
}

function ripemd160(bytes memory data) pure returns (bytes20) {
    return builtin.ripemd160(data);
}
