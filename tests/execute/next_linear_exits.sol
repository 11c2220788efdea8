// Paths that revert or halt may leave a linear value unused.
pragma experimental next;

linear type Ticket is uint256;

contract C {
    uint256 public spent;
    error Refused();

    function spend(Ticket ticket) internal { spent += Ticket.unwrap(ticket); }
    function finish() internal pure { assembly { stop() } }

    function run(uint256 way) external {
        Ticket ticket = Ticket.wrap(3);
        if (way == 0) spend(ticket);
        else if (way == 1) require(false, Refused());
        else if (way == 2) assembly { stop() }
        else assembly { switch way case 3 { invalid() } default { revert(0, 0) } }
    }

    function perhaps(bool wanted) external {
        Ticket ticket = Ticket.wrap(10);
        if (wanted) spend(ticket);
        finish();
    }
}
// ----
// run(uint256) 0 ->
// run(uint256) 2 ->
// perhaps(bool) 0 ->
// perhaps(bool) 1 ->
// spent() -> 13
