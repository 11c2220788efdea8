// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {Arrays} from "@openzeppelin/contracts/utils/Arrays.sol";
import {Base64} from "@openzeppelin/contracts/utils/Base64.sol";
import {Strings} from "@openzeppelin/contracts/utils/Strings.sol";
import {MerkleProof} from "@openzeppelin/contracts/utils/cryptography/MerkleProof.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {other, variant} from "./Token.sol";

contract Libraries {
    function sort(uint256[] memory values) external pure returns (uint256[] memory) { return Arrays.sort(values); }
    function toString(uint256 value) external pure returns (string memory) { return Strings.toString(value); }
    function toHexString(address account) external pure returns (string memory) { return Strings.toHexString(account); }
    function base64(bytes memory data) external pure returns (string memory) { return Base64.encode(data); }
    function merkleRoot(bytes32[] memory proof, bytes32 leaf) external pure returns (bytes32) { return MerkleProof.processProof(proof, leaf); }
    function sqrt(uint256 value) external pure returns (uint256) { return Math.sqrt(value); }
}

contract Calls {
    Libraries immutable libraries = new Libraries();

    function sort() external view {
        uint256[] memory values = new uint256[](20);
        for (uint256 i; i < values.length; ++i) values[i] = uint256(random(i));
        values = libraries.sort(values);
        for (uint256 i = 1; i < values.length; ++i) require(values[i - 1] <= values[i]);
    }
    function toString() external view { require(bytes(libraries.toString(1234567890123456789 * uint256(variant()))).length == 19); }
    function toHexString() external view { require(bytes(libraries.toHexString(other())).length == 42); }
    function base64() external view { require(bytes(libraries.base64(abi.encode(random(0), random(1), random(2)))).length == 128); }
    function merkleRoot() external view {
        bytes32[] memory proof = new bytes32[](16);
        bytes32 root = random(16);
        for (uint256 i; i < proof.length; ++i) {
            proof[i] = random(i);
            root = keccak256(root < proof[i] ? abi.encode(root, proof[i]) : abi.encode(proof[i], root));
        }
        require(libraries.merkleRoot(proof, random(16)) == root);
    }
    function sqrt() external view { require(libraries.sqrt(1e36 * uint256(variant()) ** 2) == 1e18 * uint256(variant())); }

    function random(uint256 index) internal view returns (bytes32) { return keccak256(abi.encode(variant(), index)); }
}
