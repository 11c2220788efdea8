// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC721Holder} from "@openzeppelin/contracts/token/ERC721/utils/ERC721Holder.sol";
import {other, variant} from "./Token.sol";

contract Collection is ERC721("Collection", "COL") {
    function mint(address to, uint256 id) external {
        _mint(to, id);
    }

    function _baseURI() internal pure override returns (string memory) {
        return "ipfs://collection/";
    }
}

contract Calls {
    Collection immutable collection = new Collection();
    ERC721Holder immutable holder = new Holder();

    constructor() { collection.mint(address(this), variant()); }

    function mint() external { collection.mint(address(this), 12345 * uint256(variant())); }
    function approve() external { collection.approve(other(), variant()); }
    function transferFrom() external { collection.transferFrom(address(this), other(), variant()); }
    function safeTransferFrom() external { collection.safeTransferFrom(address(this), address(holder), 12345 * uint256(variant())); }
    function ownerOf() external view { require(collection.ownerOf(variant()) == other()); }
    function tokenURI() external view { require(bytes(collection.tokenURI(12345 * uint256(variant()))).length == 23); }
}

contract Holder is ERC721Holder {}
