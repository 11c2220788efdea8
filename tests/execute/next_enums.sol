pragma experimental next;

enum Side { Buy, Sell }
enum Offer { Closed, Open(uint128, string), Swap(Side, int8, uint256) }
enum Wrapped { Empty, Full(Offer, bool) }
enum Tree { Leaf(uint256), Node(Tree[]) }
struct Listing { uint8 before; Offer offer; uint8 last; }

function sum(Tree tree) pure returns (uint256 total) {
    match (tree) {
        case Tree.Leaf(value) { total = value; }
        case Tree.Node(children) { for (uint256 i; i < children.length; ++i) total += sum(children[i]); }
    }
}

contract C {
    Offer public offer;
    Listing[] listings;
    event Changed(Offer offer);

    function set(Offer given) external { offer = given; }
    function close() external { delete offer; emit Changed(offer); }
    function slots() external view returns (uint256 a, uint256 b) { assembly { a := sload(0) b := sload(1) } }

    function nested(bool flag) external view returns (int256) {
        match (Wrapped.Full(offer, flag)) {
            case Wrapped.Full(Offer.Swap(Side.Sell, -1, _), true) { return -100; }
            case Wrapped.Full(Offer.Swap(_, change, _), _) { return change; }
            case Wrapped.Full(Offer.Open(price, name), false) { return int256(price + bytes(name).length); }
            default { return 0; }
        }
    }

    function loops() external pure returns (uint256 total) {
        for (uint256 i; i < 10; ++i) {
            match (i % 3, i > 6) {
                case (0, false) { continue; }
                case (2, true) { break; }
                case (rest, _) { total += 10 * rest; }
            }
            total++;
        }
    }

    function copies() external returns (Listing memory, Offer) {
        string memory name = "abc";
        listings.push(Listing(1, Offer.Open(5, name), 2));
        bytes(name)[0] = "X";
        listings.push(listings[0]);
        listings[0].offer = Offer.Closed;
        return (listings[1], (new Offer[](1))[0]);
    }

    function toItself() external { offer = offer; }

    function trees() external pure returns (uint256) {
        Tree[] memory inner = new Tree[](3);
        (inner[0], inner[1]) = (Tree.Leaf(1), Tree.Leaf(2));
        Tree[] memory outer = new Tree[](2);
        (outer[0], outer[1]) = (Tree.Node(inner), Tree.Leaf(4));
        return sum(Tree.Node(outer));
    }
}
// ----
// offer() -> 32 0 0 192 0 0 0 0
// set((uint8,uint128,string,uint8,int8,uint256)) 32 1 9 192 1 7 7 2 "hi" ->
// toItself() ->
// offer() -> 32 1 9 192 0 0 0 2 "hi"
// nested(bool) 0 -> 11
// nested(bool) 1 -> 0
// set((uint8,uint128,string,uint8,int8,uint256)) 32 2 9 192 1 -1 77 0 ->
// slots() -> 16711938 77
// nested(bool) 1 -> -100
// nested(bool) 0 -> -1
// set((uint8,uint128,string,uint8,int8,uint256)) 32 3 0 192 0 0 0 0 -> revert
// close() ->
//   log 0xdb1f2b20274d2f24cc3f9cfc53cf59e866f1dfdd3403f7ed7118d02ddff64882 | 32 0 0 192 0 0 0 0
// slots() -> 0 0
// loops() -> 75
// copies() -> 64 416 1 96 2 1 5 192 0 0 0 3 "abc" 0 0 192 0 0 0 0
// trees() -> 7
