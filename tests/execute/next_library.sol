pragma experimental next;

import {filter, fold, map, sort} from std.array;
import {sha256} from std.crypto;
import {Wad, toWad, wad} from std.decimal;
import {max, min, mulDiv} from std.math;
import {Option} from std.option;
import {Result} from std.result;
import {Vec} from std.vec;

linear type Ticket is uint256;
linear enum Draw { Won(Ticket, Option<Wad>), Lost(Ticket) }

function draw(uint256 n) pure returns (Draw) {
    if (n % 2 == 0) return Draw.Lost(Ticket.wrap(n));
    return Draw.Won(Ticket.wrap(n), Option.Some(toWad(n) * 1.5 wad));
}

function parse(bytes memory digit) pure returns (Result<uint8, string memory>) {
    if (digit.length != 1) return Result.Err("length");
    return Result.Ok(uint8(digit[0]) - 48);
}

contract C {
    Option<Wad> public best;
    uint256 floor = 2;

    function divides(uint256 a, uint256 b, uint256 d) external pure returns (uint256) { return mulDiv(a, b, d); }
    function bounds() external pure returns (int8, Wad) { return (min<int8>(-1, 1), max(1 wad / 3 wad, 0.3 wad)); }
    function hashes() external pure returns (bytes1) { return sha256("abc")[0]; }

    function vectors(uint256 count, uint256 i) external pure returns (uint256, string memory, uint256) {
        Vec<Option<string memory>> memory all;
        while (all.length() < count) all.push(Option.None);
        all[i] = Option.Some("set");
        all.pop();
        return (all.length(), all[0].unwrapOr("unset"), all.toArray().length);
    }

    function emptyPop() external pure { Vec<bool> memory none; none.pop(); }
    function parses(bytes memory digit) external pure returns (bool, uint8) { return (parse(digit).isOk(), parse(digit).unwrap()); }

    function arrays(int8[] memory all) external pure returns (int8[] memory, int256) {
        sort(all[1:]);
        int8[] memory odd = filter(all, lam (int8 x) pure returns (bool) { return x % 2 != 0; });
        int256[] memory squares = map(odd, lam (int8 x) pure returns (int256) { return int256(x) * x; });
        return (all, fold(squares, int256(0), lam (int256 sofar, int256 x) pure returns (int256) { return sofar + x; }));
    }

    function lambdas(uint8 x) external view returns (uint256) {
        unchecked { return (lam (uint8 y) view returns (uint256) { return y + 1 + floor; })(x); }
    }

    function plays(uint256 n) external returns (uint256) {
        match (draw(n)) {
            case Draw.Won(ticket, prize) {
                best = prize.map(lam (Wad amount) pure returns (Wad) { return amount - 0.5 wad; });
                return Ticket.unwrap(ticket) + best.unwrap().floor();
            }
            case Draw.Lost(ticket) { return Ticket.unwrap(ticket); }
        }
    }
}
// ----
// divides(uint256,uint256,uint256) -1 -1 -1 -> -1
// divides(uint256,uint256,uint256) -2 6 12 -> 0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff
// divides(uint256,uint256,uint256) -1 3 2 -> revert hex:4e487b71 17
// divides(uint256,uint256,uint256) -1 3 0 -> revert hex:4e487b71 18
// divides(uint256,uint256,uint256) 1 3 0 -> revert hex:4e487b71 18
// bounds() -> -1 0x4a03ce68d215555
// hashes() -> 0xba00000000000000000000000000000000000000000000000000000000000000
// vectors(uint256,uint256) 9 0 -> 8 96 8 3 "set"
// vectors(uint256,uint256) 2 1 -> 1 96 1 5 "unset"
// vectors(uint256,uint256) 2 2 -> revert hex:4e487b71 50
// emptyPop() -> revert hex:4e487b71 49
// parses(bytes) 32 1 "7" -> 1 7
// parses(bytes) 32 0 -> revert hex:4e487b71 1
// arrays(int8[]) 32 6 9 4 -3 7 0 -8 -> 64 139 6 9 -8 -3 0 4 7
// lambdas(uint8) 1 -> 4
// lambdas(uint8) 255 -> revert hex:4e487b71 17
// plays(uint256) 4 -> 4
// plays(uint256) 3 -> 7
// best() -> 1 0x3782dace9d900000
