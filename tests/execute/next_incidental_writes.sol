// Writes to copies that are read by a way that is hard to see, or whose code has another use. None is an error.
pragma experimental next;

import {Option} from std.option;

struct Account { uint256 funds; uint256 visits; }
struct Visit { Account account; uint256 step; }
using {fundsOrOne} for Account;

function fundsOrOne(Account memory a) pure returns (uint256) { if (a.funds == 0) a.funds = 1; return a.funds; }
function nextVisit(Account memory a) pure returns (uint256) { return a.visits++; }
function withdraw(Account memory a, uint256 amount) pure { a.funds = a.funds - amount; }
function visit(Visit memory v) pure { v.account.visits++; v.step++; }
function start(Visit memory v) pure { require(v.step == 0); v.step = 1; }
function copyVisits(Account memory to, Account memory from) pure returns (uint256) { to.visits = 7; return from.visits; }
function aliased(Account memory a) pure returns (uint256) { return copyVisits(a, a); }

abstract contract Base {
    Account account = Account(5, 0);
    Option<Account> maybe = Option.Some(Account(1, 1));

    function store(Account memory a) internal virtual;
    function notify(Account memory a) internal virtual {}
    function reset(Account memory a) internal { a.visits = 0; notify(a); }

    function hooks() external returns (uint256) {
        reset(account);
        match (maybe) {
            case Option.Some(a) { a.funds = 9; store(a); }
            default {}
        }
        return account.funds;
    }
}

contract C is Base {
    function store(Account memory a) internal override { account = a; }

    modifier saving(Account memory a) { _; account = a; }
    function fill(Account memory a) internal saving(a) { if (a.funds < 20) { a.funds = 20; return; } }

    function modified() external returns (uint256) { fill(account); return account.funds; }
    function dryRun(uint256 amount) external view { withdraw(account, amount); }

    function results() external view returns (uint256, uint256, uint256, uint256) {
        Account memory own;
        visit(Visit(own, 0));
        start(Visit(own, 0));
        return (account.fundsOrOne(), nextVisit(account), aliased(account), own.visits);
    }
}
// ----
// results() -> 5 0 7 1
// dryRun(uint256) 5 ->
// hooks() -> 9
// modified() -> 20
