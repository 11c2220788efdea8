// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

// The account whose private key is 1.
address constant SIGNER = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;

/// Signs as `SIGNER`. The nonce is 1 too, so that `r` is the first coordinate of the curve's generator.
function sign(bytes32 digest) pure returns (uint8 v, bytes32 r, bytes32 s) {
    uint256 order = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141;
    r = 0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798;
    uint256 sum = addmod(uint256(digest), uint256(r), order);
    return sum > order / 2 ? (28, r, bytes32(order - sum)) : (27, r, bytes32(sum));
}
