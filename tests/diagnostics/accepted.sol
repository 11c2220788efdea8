struct Order { uint256 size; }
error Empty(uint256);
// Without a body, a parameter does not hide a type.
interface Book { function place(Order memory Order) external returns (Book Book); }

contract C {
    Order[] orders;
    function halt() internal pure { assembly { return(0, 0) } }
    // Control does not come back from `halt`, so no path leaves the result unassigned.
    function first() internal view returns (Order storage) {
        if (orders.length > 0) return orders[0];
        halt();
    }
    function after_() internal pure returns (uint256 x) { halt(); x = 1; }

    // Named arguments are followed in the order in which they are written.
    event Seen(uint256 size, uint256 again);
    function named() internal {
        Order storage order;
        emit Seen({again: (order = orders[0]).size, size: order.size});
    }
    function parenthesized(uint256 n) external pure { require(n > 0, ((Empty(n)))); }
}
// A length may be written like an address.
struct Flags { bool[0x0000000000000000000000000000000000000003] all; }
// ----
// [5740] Warning: This code can never run.
//   --> main:14:67:
//    |
// 14 |     function after_() internal pure returns (uint256 x) { halt(); x = 1; }
//    |                                                                   ^^^^^
