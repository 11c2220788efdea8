contract Token {
    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed holder, address indexed spender, uint256 amount);
    error TooLittle(uint256 held, uint256 needed);

    string public name;
    address public minter = msg.sender;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => uint256) public nonces;

    constructor(string memory name_) {
        name = name_;
    }

    function mint(address to, uint256 amount) external {
        require(msg.sender == minter, "not the minter");
        require(totalSupply + amount <= 1e30, "over the cap");
        totalSupply += amount;
        balanceOf[to] += amount;
        emit Transfer(address(0), to, amount);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function permit(address holder, address spender, uint256 amount, uint256 expiry, uint8 v, bytes32 r, bytes32 s)
        external
    {
        require(block.timestamp <= expiry, "expired");
        bytes32 digest = keccak256(abi.encode(block.chainid, this, holder, spender, amount, nonces[holder]++, expiry));
        address signer = ecrecover(digest, v, r, s);
        require(signer != address(0) && signer == holder, "not signed");
        allowance[holder][spender] = amount;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        move(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        uint256 allowed = allowance[from][msg.sender];
        if (allowed != type(uint256).max) {
            if (allowed < amount) revert TooLittle(allowed, amount);
            allowance[from][msg.sender] = allowed - amount;
        }
        move(from, to, amount);
        return true;
    }

    function move(address from, address to, uint256 amount) private {
        require(to != address(0), "no receiver");
        if (balanceOf[from] < amount) revert TooLittle(balanceOf[from], amount);
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}
