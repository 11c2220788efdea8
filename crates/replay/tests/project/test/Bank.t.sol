// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import "../src/Bank.sol";
import "./Vm.sol";

contract FixedOracle is Oracle {
    uint256 public constant price = 3;
}

contract BankTest is Borrower {
    Oracle oracle = Oracle(address(0x0c1e));
    Bank bank;

    function setUp() public {
        bank = new Bank(oracle);
        vm.deal(ALICE, 1000);
        vm.prank(ALICE);
        bank.deposit{value: 700}();
    }

    function test_withdrawal() public {
        vm.prank(ALICE);
        bank.withdraw(200);
        require(ALICE.balance == 498);
    }

    function test_expectedRevert() public {
        vm.expectRevert();
        bank.withdraw(1);
    }

    function test_expectedEvent() public {
        vm.expectEmit();
        emit Bank.Deposited(address(this), 5);
        bank.deposit{value: 5}();
    }

    function test_callOfAnAccountWithoutCode() public {
        vm.expectRevert();
        bank.worth(ALICE);
    }

    function test_mockedCalls() public {
        vm.mockCall(address(oracle), abi.encodeCall(Oracle.price, ()), abi.encode(2));
        require(bank.worth(ALICE) == 1400);
        vm.mockCallRevert(address(oracle), abi.encodeCall(Oracle.price, ()), "down");
        vm.expectRevert();
        bank.worth(ALICE);
    }

    function test_etchedHelper() public {
        vm.etch(address(oracle), type(FixedOracle).runtimeCode);
        require(bank.worth(ALICE) == 2100);
    }

    function test_mockedFunction() public {
        vm.mockFunction(address(oracle), address(new FixedOracle()), abi.encodeCall(Oracle.price, ()));
        require(bank.worth(ALICE) == 2100);
    }

    function test_storeAndSnapshot() public {
        uint256 snapshot = vm.snapshotState();
        vm.store(address(bank), keccak256(abi.encode(ALICE, 0)), bytes32(uint256(9)));
        require(bank.owned(ALICE) == 9);
        vm.revertToState(snapshot);
        require(bank.owned(ALICE) == 700);
    }

    function test_signature() public {
        address signer = vm.addr(7);
        vm.deal(signer, 4);
        vm.prank(signer);
        bank.deposit{value: 4}();
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(7, keccak256(abi.encode(0, bank)));
        require(bank.claim(0, v, r, s) == 4);
    }

    function test_callback() public {
        bank.lend(1);
        require(bank.lend(2) == 3);
    }

    /// forge-config: default.isolate = true
    function test_isolatedCalls() public {
        bank.lend(1);
        require(bank.lend(2) == 2);
    }

    function test_random(uint64 amount) public {
        bank.deposit{value: amount}();
    }

    function test_failure() public view {
        require(bank.owned(ALICE) == 0, "it is meant to fail");
    }

    function test_skipped() public {
        vm.skip(true);
    }

    function test_withoutCalls() public pure {}

    function onLoan(uint256 amount) external {
        bank.deposit{value: amount}();
    }
}
