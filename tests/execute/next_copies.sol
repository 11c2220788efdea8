// Writes that take effect, and copies that are changed on purpose. None of them is refused.
pragma experimental next;

import {sort} from std.array;
import {Option} from std.option;
import {Vec} from std.vec;

struct P { uint256 x; }
struct Cursor { uint256[] data; uint256 at; }
struct Cache { P last; }
type Table is mapping(uint256 => P);
using {entry as []} for Table global;

function entry(Table storage table, uint256 i) view returns (P storage) { return Table.unwrap(table)[i]; }
function sorted(uint256[] memory a) pure returns (uint256[] memory) { sort(a); return a; }
function least(uint256[] memory a) pure returns (uint256) { sort(a); return a[0]; }
function requireDistinct(uint256[] memory a) pure {
    sort(a);
    for (uint256 i = 1; i < a.length; ++i) require(a[i - 1] != a[i]);
}
function zeroed(uint256[] memory a) pure returns (uint256) { a = new uint256[](1); a[0] = 0; return a.length; }
function bumpAll(P[] memory all) pure { for (uint256 i; i < all.length; ++i) all[i].x++; }
function over(uint256[] memory a) pure returns (Cursor memory cursor) { cursor.data = a; }
function cached(Cache memory cache, P storage p) pure returns (P memory copy) { copy = p; cache.last = copy; }
function total(Vec<uint256> memory vec) pure returns (uint256 sum) { while (vec.length() > 0) sum += vec.pop(); }
function put(Vec<P> memory vec, comptime uint256 x) pure { vec[0].x = x; }
function single(uint256 x) pure returns (Vec<uint256> memory vec) { vec.push(x); }

contract C {
    uint256[] list = [3, 1, 2];
    P one;
    Vec<uint256> numbers;
    Option<P> maybe = Option.Some(P(1));
    Option<uint256> count = Option.Some(3);
    Table table;

    function save(P memory p) internal { p.x += 10; one = p; }

    function scratch() external view returns (uint256, uint256, uint256, uint256) {
        requireDistinct(list);
        return (sorted(list)[2], least(list), zeroed(list), list[0]);
    }

    function writtenBack() external returns (uint256, uint256, uint256, uint256) {
        list = sorted(list);
        Vec<uint256> memory copy = numbers;
        copy.push(7);
        numbers = copy;
        match (maybe) {
            case Option.Some(p) { p.x += 5; maybe = Option.Some(p); }
            default {}
        }
        save(one);
        return (list[0], total(numbers) + numbers[0], maybe.unwrap().x, one.x);
    }

    function bindings() external view returns (uint256 rounds, uint256 capped) {
        match (count, count) {
            case (Option.Some(n), Option.Some(m)) {
                while (n-- > 1) rounds++;
                if (m > 2) m = 2;
                capped = m;
            }
            default {}
        }
    }

    function shared() external returns (uint256, uint256, uint256, uint256, uint256) {
        table[1].x = 4;
        Vec<P> memory points;
        points.push(P(0));
        put(points, 4);
        points[0].x++;
        P[] memory all = points.toArray();
        bumpAll(all[0:]);
        Option<P> held = Option.Some(all[0]);
        match (held) {
            case Option.Some(p) { p.x *= 2; }
            default {}
        }
        held.unwrap().x++;
        uint256[] memory data = new uint256[](1);
        over(data).data[0] = 8;
        Cache memory cache;
        cached(cache, one).x = 9;
        return (table[1].x, points[0].x, data[0], cache.last.x, single(6).pop());
    }
}
// ----
// scratch() -> 3 1 1 3
// writtenBack() -> 1 14 6 10
// bindings() -> 2 2
// shared() -> 4 13 8 9 6
