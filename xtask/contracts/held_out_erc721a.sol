// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {ERC721A} from "erc721a/contracts/ERC721A.sol";
import {other, variant} from "./Token.sol";

contract Batches is ERC721A("Batches", "BAT") {
    function mint(address to, uint256 quantity) external { _mint(to, quantity); }
    function burn(uint256 id) external { _burn(id, true); }
}

contract Calls {
    Batches immutable batches = new Batches();

    function mint() external { batches.mint(address(this), 7 + variant()); }
    function transferFrom() external { batches.transferFrom(address(this), other(), 3 + variant()); }
    function ownerOf() external view { require(batches.ownerOf(3) == address(this)); }
    function setApprovalForAll() external { batches.setApprovalForAll(other(), true); }
    function burn() external { batches.burn(2); }
}
