// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import "../src/Factory.sol";
import "./Vm.sol";

contract FactoryTest {
    Factory factory = new Factory();

    function test_saltedCreation() public {
        require(factory.make("a", 5).add(1) == 6);
    }

    function test_secondCreationCollides() public {
        factory.make("a", 5);
        vm.expectRevert();
        factory.make{gas: 1_000_000}("a", 5);
    }

    function test_predictedAddress() public {
        require(factory.predict("a", 5) == address(factory.make("a", 5)));
    }

    function test_deployedFromArtifact() public {
        require(Counter(vm.deployCode("Factory.sol:Counter", abi.encode(8))).add(1) == 9);
    }

    function test_etchedContract() public {
        vm.etch(ALICE, type(Counter).runtimeCode);
        require(Counter(ALICE).add(2) == 2);
    }

    function test_etchedConstructor() public {
        vm.etch(ALICE, abi.encodePacked(type(Counter).creationCode, uint256(3)));
        (, bytes memory code) = ALICE.call("");
        vm.etch(ALICE, code);
        require(Counter(ALICE).add(2) == 5);
    }

    function test_copiedAccounts() public {
        Counter original = new Counter(4);
        vm.cloneAccount(address(original), ALICE);
        require(Counter(ALICE).add(1) == 5);
        vm.copyStorage(ALICE, address(original));
        require(original.count() == 5);
    }

    function test_delegatedAccount() public {
        vm.signAndAttachDelegation(address(new Counter(4)), 7);
        require(Counter(vm.addr(7)).add(1) == 1);
    }

    function test_arbitraryStorage() public {
        vm.etch(ALICE, type(Counter).runtimeCode);
        vm.setArbitraryStorage(ALICE);
        Counter(ALICE).count();
    }
}

contract CounterInvariants {
    Counter counter;

    function setUp() public {
        counter = new Counter(1);
    }

    function invariant_staysPositive() public view {
        require(counter.count() > 0);
    }
}

contract BrokenSetUp {
    function setUp() public pure {
        revert("it is meant to fail");
    }

    function test_neverRuns() public {}
}
