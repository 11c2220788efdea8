interface IToken {
    function balanceOf(address holder) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

contract Vault {
    IToken public immutable asset;
    uint256 public totalShares;
    mapping(address => uint256) public shares;
    mapping(address => uint256) public unlocksAt;
    bool isBusy;

    modifier alone() {
        require(!isBusy, "busy");
        isBusy = true;
        _;
        isBusy = false;
    }

    constructor(IToken asset_) {
        require(address(asset_) != address(0), "no asset");
        asset = asset_;
    }

    function deposit(uint256 amount) external alone returns (uint256 minted) {
        minted = totalShares == 0 ? amount : amount * totalShares / asset.balanceOf(address(this));
        require(minted > 0, "too little");
        totalShares += minted;
        shares[msg.sender] += minted;
        unlocksAt[msg.sender] = block.timestamp + 7 days;
        call(abi.encodeCall(IToken.transferFrom, (msg.sender, address(this), amount)));
    }

    function redeem(uint256 burnt) external alone returns (uint256 amount) {
        require(block.timestamp >= unlocksAt[msg.sender], "locked");
        require(burnt <= shares[msg.sender], "too many");
        amount = burnt * asset.balanceOf(address(this)) / totalShares;
        totalShares -= burnt;
        shares[msg.sender] -= burnt;
        call(abi.encodeCall(IToken.transfer, (msg.sender, amount)));
    }

    function call(bytes memory data) private {
        (bool succeeds, bytes memory result) = address(asset).call(data);
        require(succeeds && (result.length == 0 || abi.decode(result, (bool))), "not paid");
    }
}
