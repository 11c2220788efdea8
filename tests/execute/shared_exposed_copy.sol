// settings: {"viaIR": false}
// A bounded entry point relies on clean elements, also where an exposed one shares the function that copies them.
contract C {
    uint[256] table;
    uint owner;

    function copied(uint8[] calldata all) internal pure returns (uint8[] memory) { return all; }
    function exposed(uint8[] calldata all, uint p) external pure returns (uint r) { copied(all); assembly { r := mload(p) } }
    function bounded(uint8[] calldata all) external returns (uint, uint) { table[copied(all)[0]] = 7; return (table[0], owner); }
}
// ----
// bounded(uint8[]) 32 1 256 -> 7 0
