// Constants whose expansion is too large to copy still compute, fail and allocate as they would in place.
contract C {
    bytes32 constant H0 = keccak256("leaf");
    bytes32 constant H1 = keccak256(abi.encodePacked(H0, H0));
    bytes32 constant H2 = keccak256(abi.encodePacked(H1, H1));
    bytes32 constant H3 = keccak256(abi.encodePacked(H2, H2));
    bytes32 constant H4 = keccak256(abi.encodePacked(H3, H3));
    bytes32 constant H5 = keccak256(abi.encodePacked(H4, H4));
    bytes32 constant S0 = 0;
    bytes32 constant S1 = sha256(abi.encodePacked(S0, S0));
    bytes32 constant S2 = sha256(abi.encodePacked(S1, S1));
    bytes32 constant S3 = sha256(abi.encodePacked(S2, S2));
    bytes32 constant S4 = sha256(abi.encodePacked(S3, S3));
    bytes32 constant S5 = sha256(abi.encodePacked(S4, S4));
    uint8 constant N0 = 9;
    uint8 constant N1 = N0 + N0;
    uint8 constant N2 = N1 + N1;
    uint8 constant N3 = N2 + N2;
    uint8 constant N4 = N3 + N3;
    uint8 constant N5 = N4 + N4;
    uint8 constant N6 = N5 + N5;
    int8 constant M0 = -1;
    int8 constant M1 = M0 + M0;
    int8 constant M2 = M1 + M1;
    int8 constant M3 = M2 + M2;
    int8 constant M4 = M3 + M3;
    int8 constant M5 = M4 + M4;
    int8 constant M6 = M5 + M5;
    bytes constant B0 = "a";
    bytes constant B1 = bytes.concat(B0, B0);
    bytes constant B2 = bytes.concat(B1, B1);
    bytes constant B3 = bytes.concat(B2, B2);
    bytes constant B4 = bytes.concat(B3, B3);
    bytes constant B5 = bytes.concat(B4, B4);

    function hashed() external pure returns (bytes32) { return H5; }
    function precompiled() external pure returns (bytes32) { return S5; }
    function negative() external pure returns (int256) { return M6; }
    function overflows() external pure returns (uint8) { return N6; }
    function wraps() external pure returns (uint8) { unchecked { return N6; } }
    function notReached(bool use) external pure returns (uint8) { return use ? N6 : 1; }
    function fresh() external pure returns (bytes1, bytes1, bool) {
        (bytes memory first, bytes memory second) = (B5, B5);
        first[0] = "b";
        return (first[0], second[0], keccak256(B5) == keccak256(second));
    }
    function allocated() external pure returns (uint256 size) {
        assembly { size := mload(0x40) }
        bytes32 hash = H5;
        assembly { size := add(sub(mload(0x40), size), iszero(hash)) }
    }
}
// ----
// hashed() -> 0xfde9bf1b727b01cbf4cd600942955bbccca57f78f3c366dc45f1cab286c629eb
// precompiled() -> 0x9efde052aa15429fae05bad4d0b1d7c64da64d03d7a1854a588c2cb8430c0d30
// negative() -> -64
// overflows() -> revert hex:4e487b71 17
// wraps() -> 64
// notReached(bool) 0 -> 1
// fresh() -> "b" "a" 1
// allocated() -> 2976
