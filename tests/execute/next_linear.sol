// What the check of linear values must still accept.
pragma experimental next;

linear type Debt is uint256;

abstract contract Pool {
    uint256 public paid;
    error Unpaid(uint256 amount);

    constructor(Debt debt) { repay(debt); }

    function repay(Debt debt) internal { paid += Debt.unwrap(debt); }
    function reason() internal view virtual { revert(); }
    function fail() internal view { reason(); }

    function settle(uint256 amount) external {
        Debt debt = Debt.wrap(amount);
        if (amount == 0) fail();
        else repay(debt);
        if (amount > 100) revert Unpaid(Debt.unwrap(debt));
    }
}

abstract contract Guarded is Pool {
    modifier twice() { _; _; }

    constructor(Debt debt) Pool(debt) twice { paid += 10; }
}

contract C is Guarded(Debt.wrap(1)) {
    function reason() internal pure override { revert Unpaid(0); }
}
// ----
// paid() -> 21
// settle(uint256) 4 ->
// paid() -> 25
