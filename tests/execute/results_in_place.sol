// The results of calls are read where they arrive. Each call here goes to the fallback, which returns `reply`.
interface Source {
    struct One { address a; }
    struct Four { address a; int8 b; uint256 c; bool d; }
    function one() external view returns (One memory);
    function pair() external view returns (uint8[2] memory);
    function four(uint256, uint256, uint256) external view returns (Four memory);
    function text() external view returns (string memory);
    function lists() external view returns (uint8[] memory, uint256, uint8[] memory);
}

contract C {
    bytes reply;
    modifier replying() { reply = msg.data[4:]; _; }
    fallback(bytes calldata) external returns (bytes memory) { return reply; }

    function flag() external replying returns (bool) {
        (bool ok, bytes memory data) = address(this).call(abi.encodeCall(Source.four, (1, 2, 3)));
        return ok && (data.length == 0 || abi.decode(data, (bool)));
    }
    function afterAnotherCall() external replying returns (uint256, uint8 a, address b) {
        (, bytes memory data) = address(this).call("");
        reply = abi.encode(7, 8, 9);
        (, bytes memory later) = address(this).staticcall(abi.encodeWithSignature("none()"));
        (a, b) = abi.decode(data, (uint8, address));
        return (data.length + later.length, a, b);
    }
    function threeWords() external replying returns (uint256 c) {
        (, bytes memory data) = address(this).call("");
        (,, c) = abi.decode(data, (uint256, uint256, uint256));
    }
    function changed() external replying returns (uint256) {
        (, bytes memory data) = address(this).call("");
        data[31] = 0x07;
        return abi.decode(data, (uint256));
    }
    function echoed(bytes calldata data, uint16 x) external view returns (bytes memory first, bytes memory second) {
        (, first) = address(4).staticcall(abi.encodeWithSelector(0x01020304, data, x));
        (, second) = address(4).staticcall(abi.encodePacked(x, first));
    }
    function padding(bytes memory data) public pure returns (bytes32, bytes32, bytes memory, bytes memory) {
        bytes memory made = new bytes(1);
        return (bytes32(data), bytes32(made), data, abi.encodePacked(made, data));
    }
    function paddingOverLeftovers(bytes calldata data) external pure returns (bytes32, bytes32, bytes memory, bytes memory) {
        uint256 ones = type(uint256).max;
        require(keccak256(abi.encode(ones, ones, ones, ones, ones, data)) != 0);
        return padding(data);
    }
    function hashed(uint256 x) external pure returns (bytes32) { return keccak256(abi.encodeWithSelector(0x01020304, x)); }

    function readOne() external replying returns (Source.One memory) { return Source(address(this)).one(); }
    function readPair() external replying returns (uint8[2] memory) { return Source(address(this)).pair(); }
    function fours() external replying returns (Source.Four memory a, Source.Four memory b) {
        a = Source(address(this)).four(1, 2, 3);
        b = Source(address(this)).four(4, 5, 6);
        a.c++;
    }
    function readText() external replying returns (string memory) { return Source(address(this)).text(); }
    function textTwice() external replying returns (string memory s, string memory) {
        s = Source(address(this)).text();
        return (s, string.concat(s, s));
    }
    function readLists() external replying returns (uint8[] memory a, uint256 n, uint8[] memory b) {
        (a, n, b) = Source(address(this)).lists();
        b[0]++;
    }
}
// ----
// flag() -> 1
// flag() 0 -> 0
// flag() 1 5 -> 1
// flag() 2 -> revert
// flag() hex:00 -> revert
// afterAnotherCall() 1 2 -> 160 1 2
// afterAnotherCall() 1 -> revert
// afterAnotherCall() 256 2 -> revert
// threeWords() 1 2 3 -> 3
// changed() 1 -> 7
// echoed(bytes,uint16) 64 5 2 "xy" -> 64 256 132 0x102030400000000000000000000000000000000000000000000000000000000 0x4000000000000000000000000000000000000000000000000000000000 0x500000000000000000000000000000000000000000000000000000000 0x278790000000000000000000000000000000000000000000000000000 0 134 0x5010203040000000000000000000000000000000000000000000000000000 0x400000000000000000000000000000000000000000000000000000 0x50000000000000000000000000000000000000000000000000000 0x27879000000000000000000000000000000000000000000000000 0
// paddingOverLeftovers(bytes) 32 2 "xyz" -> "xy" 0 128 192 2 "xy" 3 0x78790000000000000000000000000000000000000000000000000000000000
// hashed(uint256) 1 -> 0x1960efdf364c036279487f310f0e4bddd6eaa375a0ba6325bfb90ad0493728c1
// readOne() 5 -> 5
// readOne() 0x10000000000000000000000000000000000000000 -> revert
// readOne() -> revert
// readPair() 1 2 -> 1 2
// readPair() 1 256 -> revert
// readPair() 1 -> revert
// fours() 1 2 3 1 -> 1 2 4 1 1 2 3 1
// fours() 1 128 3 1 -> revert
// fours() 1 2 3 2 -> revert
// fours() 1 2 3 -> revert
// readText() 32 2 "abcdef" -> 32 2 "ab"
// readText() 33 hex:ff 2 hex:6162 -> 32 2 "ab"
// readText() 0 -> 32 0
// readText() 32 33 "a" -> revert
// readText() 32 0x10000000000000000 -> revert hex:4e487b71 65
// readText() 32 -> revert
// textTwice() 32 2 "abcdef" -> 64 128 2 "ab" 4 "abab"
// readLists() 96 5 96 2 1 2 -> 96 5 192 2 1 2 2 2 2
// readLists() 96 5 160 1 1 1 256 -> revert
