// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

interface Oracle {
    function price() external view returns (uint256);
}

interface Borrower {
    function onLoan(uint256 amount) external;
}

library Fees {
    function on(uint256 amount) public pure returns (uint256) {
        return amount / 100;
    }
}

contract Bank {
    error TooMuch(uint256 owned);

    event Deposited(address indexed owner, uint256 amount);

    Oracle public immutable oracle;
    mapping(address => uint256) public owned;
    uint256 private lastDeposit;
    uint256 private transient lent;

    constructor(Oracle oracle_) {
        oracle = oracle_;
    }

    function deposit() external payable {
        owned[msg.sender] += msg.value;
        lastDeposit = block.timestamp;
        emit Deposited(msg.sender, msg.value);
    }

    function withdraw(uint256 amount) external {
        if (amount > owned[msg.sender]) revert TooMuch(owned[msg.sender]);
        owned[msg.sender] -= amount;
        (bool paid,) = msg.sender.call{value: amount - Fees.on(amount)}("");
        require(paid);
    }

    function worth(address owner) external view returns (uint256) {
        return owned[owner] * oracle.price();
    }

    function lend(uint256 amount) external returns (uint256) {
        lent += amount;
        Borrower(msg.sender).onLoan(amount);
        return lent;
    }

    function claim(bytes32 digest, uint8 v, bytes32 r, bytes32 s) external view returns (uint256) {
        return owned[ecrecover(keccak256(abi.encode(digest, address(this))), v, r, s)];
    }
}
