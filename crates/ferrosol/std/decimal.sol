// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;
pragma experimental next;

/// A number with 18 decimals. Arithmetic is checked, and rounds down. A product must fit a word before it is scaled.
type Wad is uint256;
using {plus as +, minus as -, times as *, over as /, floor} for Wad global;
using {isEqual as ==, isUnequal as !=, isLess as <, isAtMost as <=, isGreater as >, isAtLeast as >=} for Wad global;

uint256 constant WAD_DECIMALS = 18;
uint256 constant WAD_UNITS = 10 ** WAD_DECIMALS;

/// As in `1.5 wad`.
function wad(uint256 mantissa, uint256 exponent) pure suffix returns (Wad) {
    require(exponent <= WAD_DECIMALS, "a Wad has 18 decimals");
    return Wad.wrap(mantissa * 10 ** (WAD_DECIMALS - exponent));
}

function toWad(uint256 whole) pure returns (Wad) {
    return Wad.wrap(whole * WAD_UNITS);
}

/// The whole part.
function floor(Wad a) pure returns (uint256) {
    return Wad.unwrap(a) / WAD_UNITS;
}

function plus(Wad a, Wad b) pure returns (Wad) {
    return Wad.wrap(Wad.unwrap(a) + Wad.unwrap(b));
}

function minus(Wad a, Wad b) pure returns (Wad) {
    return Wad.wrap(Wad.unwrap(a) - Wad.unwrap(b));
}

function times(Wad a, Wad b) pure returns (Wad) {
    return Wad.wrap(Wad.unwrap(a) * Wad.unwrap(b) / WAD_UNITS);
}

function over(Wad a, Wad b) pure returns (Wad) {
    return Wad.wrap(Wad.unwrap(a) * WAD_UNITS / Wad.unwrap(b));
}

function isEqual(Wad a, Wad b) pure returns (bool) {
    return Wad.unwrap(a) == Wad.unwrap(b);
}

function isUnequal(Wad a, Wad b) pure returns (bool) {
    return Wad.unwrap(a) != Wad.unwrap(b);
}

function isLess(Wad a, Wad b) pure returns (bool) {
    return Wad.unwrap(a) < Wad.unwrap(b);
}

function isAtMost(Wad a, Wad b) pure returns (bool) {
    return Wad.unwrap(a) <= Wad.unwrap(b);
}

function isGreater(Wad a, Wad b) pure returns (bool) {
    return Wad.unwrap(a) > Wad.unwrap(b);
}

function isAtLeast(Wad a, Wad b) pure returns (bool) {
    return Wad.unwrap(a) >= Wad.unwrap(b);
}
