interface IToken {
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

interface IOracle {
    function price() external view returns (uint256);
}

/// No loan succeeds until a ratio is allowed, a pool is opened with it, and the pool has funds.
contract Lending {
    struct Terms { IToken asset; IToken collateral; IOracle oracle; uint256 ratio; }
    struct Pool { bool isOpen; uint128 lent; uint128 owed; }
    struct Account { uint128 lent; uint128 owed; uint128 pledged; }

    address immutable admin = msg.sender;
    mapping(uint256 => bool) isAllowed;
    mapping(bytes32 => Pool) pools;
    mapping(bytes32 => mapping(address => Account)) accounts;

    function allow(uint256 ratio) external {
        require(msg.sender == admin, "not the admin");
        require(ratio < 1e18, "ratio too high");
        isAllowed[ratio] = true;
    }

    function open(Terms calldata terms) external {
        require(isAllowed[terms.ratio], "ratio not allowed");
        pools[keccak256(abi.encode(terms))].isOpen = true;
    }

    function lend(Terms calldata terms, uint128 amount) external {
        (Pool storage pool, Account storage account) = find(terms, amount);
        pool.lent += amount;
        account.lent += amount;
        require(terms.asset.transferFrom(msg.sender, address(this), amount), "not paid");
    }

    function pledge(Terms calldata terms, uint128 amount) external {
        (, Account storage account) = find(terms, amount);
        account.pledged += amount;
        require(terms.collateral.transferFrom(msg.sender, address(this), amount), "not paid");
    }

    function borrow(Terms calldata terms, uint128 amount) external {
        (Pool storage pool, Account storage account) = find(terms, amount);
        pool.owed += amount;
        account.owed += amount;
        require(pool.owed <= pool.lent, "no funds");
        require(isSolvent(terms, account), "cannot borrow");
        require(terms.asset.transfer(msg.sender, amount), "not paid");
    }

    function release(Terms calldata terms, uint128 amount) external {
        (, Account storage account) = find(terms, amount);
        account.pledged -= amount;
        require(isSolvent(terms, account), "cannot release");
        require(terms.collateral.transfer(msg.sender, amount), "not paid");
    }

    function find(Terms calldata terms, uint128 amount) private view returns (Pool storage, Account storage) {
        bytes32 id = keccak256(abi.encode(terms));
        require(pools[id].isOpen, "no such pool");
        require(amount != 0, "no amount");
        return (pools[id], accounts[id][msg.sender]);
    }

    function isSolvent(Terms calldata terms, Account storage account) private view returns (bool) {
        return account.pledged * terms.oracle.price() / 1e18 * terms.ratio / 1e18 >= account.owed;
    }
}
