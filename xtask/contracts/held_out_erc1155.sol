// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

import {ERC1155, ERC1155Supply} from "@openzeppelin/contracts/token/ERC1155/extensions/ERC1155Supply.sol";
import {ERC1155Holder} from "@openzeppelin/contracts/token/ERC1155/utils/ERC1155Holder.sol";
import {other, variant} from "./Token.sol";

contract Items is ERC1155("ipfs://items/{id}"), ERC1155Supply {
    function mintBatch(address to, uint256[] memory ids, uint256[] memory amounts) external { _mintBatch(to, ids, amounts, ""); }
    function _update(address from, address to, uint256[] memory ids, uint256[] memory amounts) internal override(ERC1155, ERC1155Supply) { super._update(from, to, ids, amounts); }
}

contract Calls is ERC1155Holder {
    Items immutable items = new Items();
    uint256[] ids = [1, 2, 3];
    uint256[] amounts = [100, 200, 300 * uint256(variant())];

    function mintBatch() external { items.mintBatch(address(this), ids, amounts); }
    function safeTransferFrom() external { items.safeTransferFrom(address(this), other(), 1, variant(), ""); }
    function safeBatchTransferFrom() external { items.safeBatchTransferFrom(address(this), other(), ids, ids, ""); }
    function balanceOf() external view { require(items.balanceOf(other(), 2) == 2); }
}
