contract Auction {
    enum Phase { Open, Settled, Cancelled }

    address payable public immutable seller = payable(msg.sender);
    uint256 public endsAt;
    Phase public phase;
    address public leader;
    uint256 public price;
    mapping(address => uint256) public refunds;

    constructor(uint32 duration) {
        require(duration >= 1 hours, "too short");
        endsAt = block.timestamp + duration;
    }

    function bid() external payable {
        require(phase == Phase.Open && block.timestamp < endsAt, "closed");
        require(msg.value > price + price / 20, "too low");
        if (leader != address(0)) refunds[leader] += price;
        (leader, price) = (msg.sender, msg.value);
        if (endsAt - block.timestamp < 10 minutes) endsAt = block.timestamp + 10 minutes;
    }

    function withdraw() external {
        uint256 owed = refunds[msg.sender];
        if (owed == 0) return;
        refunds[msg.sender] = 0;
        (bool isPaid,) = msg.sender.call{value: owed}("");
        require(isPaid, "not paid");
    }

    function cancel() external {
        require(msg.sender == seller, "not the seller");
        require(leader == address(0), "has a bid");
        phase = Phase.Cancelled;
    }

    function settle() external {
        require(block.timestamp >= endsAt, "still open");
        require(phase == Phase.Open, "over");
        phase = Phase.Settled;
        seller.transfer(price);
    }
}
