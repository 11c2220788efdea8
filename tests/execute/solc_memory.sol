// Assembly that may read anything finds memory as solc leaves it. Each function fills the heap with a pattern, runs
// some Solidity, and gives the free memory pointer and a hash of the heap.
interface Short { function three() external returns (uint); }

contract C {
    struct Pair { uint key; string name; }
    struct Nest { Pair pair; uint[2] two; bytes data; }
    event Words(uint, uint);
    event Indexed(string indexed, bytes indexed, uint);
    event Text(bytes);
    string constant LONG = "a constant that takes more than thirty-two bytes";
    bytes32 sink;
    bytes stored = "few";
    bytes longStored = "these bytes in storage take more than one slot";
    bytes neverStored;
    uint8[] storedList = [1, 2, 3];
    uint[] words;
    string[] names;
    Nest storedNest;
    mapping(string => uint) byName;

    function quiet(uint) external pure {}
    function word(uint a) external pure returns (uint) { return a + 1; }
    function three() external pure returns (uint[3] memory) { return [uint(1), 2, 3]; }
    function echo(bytes calldata b) external pure returns (bytes memory) { return b; }
    function fail(uint a) external pure returns (uint) { require(a > 0, "why"); return 1 / (a - 1); }
    function two(string memory, bytes memory) internal pure {}
    function unnamed(uint a) internal pure returns (Pair memory) { return Pair(a, "ab"); }
    function named(uint a) internal pure returns (uint[2] memory r) { r = [a, a]; }
    function pair() internal pure returns (string memory, bytes memory) { return ("ab", new bytes(1)); }
    modifier taking(string memory) { _; }
    function guarded(string memory) internal pure taking("cd") returns (Pair memory) {}

    modifier shown() {
        assembly { for { let p := mload(0x40) } lt(p, 0x600) { p := add(p, 32) } { mstore(p, not(p)) } }
        _;
        assembly { mstore(0x20, keccak256(0x60, 0x5a0)) return(0x20, 0x40) }
    }

    function nothing() external shown {}
    function encodeWords(uint a) external shown { abi.encode(a, uint8(7)); }
    function encodeNested(uint a, bytes calldata text, uint[] calldata list) external shown { abi.encode(text, list, Pair(a, "x"), stored, storedList, "a literal of more than thirty-two bytes"); }
    function encodePacked(uint a, bytes calldata text, uint[] calldata list) external shown { abi.encodePacked(uint8(a), "ab", bytes3("xyz")); abi.encodePacked(text); abi.encodePacked(list, stored); }
    function encodePackedMemory(uint a, bytes calldata text) external shown { bytes memory copy = text; abi.encodePacked(uint16(a), copy); }
    function encodeSelector(uint a) external shown { abi.encodeWithSelector(0x11223344); abi.encodeWithSelector(0x11223344, a); }
    function encodeOnlySelector() external shown { abi.encodeWithSelector(0x11223344); }
    function encodeSignature(uint a, bytes calldata text) external shown { abi.encodeWithSignature("f(uint256)", a); abi.encodeWithSignature(string(text)); }
    function encodeLongSignature() external shown { string memory name = LONG; abi.encodeWithSignature(name); abi.encodeWithSignature(string(longStored)); }
    function encodeCall(uint a) external shown { abi.encodeCall(this.word, (a)); }
    function concatenate(bytes calldata text) external shown { string.concat("ab", string(text)); bytes.concat(bytes2("cd"), text, stored); }
    function hashEncoding(uint a) external shown { keccak256(abi.encode(a, a)); keccak256(abi.encodePacked(uint8(a))); }
    function hashCalldata(bytes calldata text) external shown { sink = keccak256(text); }
    function hashStorage() external shown { sink = keccak256(longStored); }
    function hashLiterals() external shown { sink = keccak256("ab") ^ keccak256(bytes("cd")) ^ keccak256(bytes(LONG)); }
    function precompiledSha(bytes calldata text) external shown { sink = sha256(text); }
    function precompiledShaOfMemory(uint a) external shown { sink = sha256(abi.encode(a, a)); }
    function precompiledRipemd(bytes calldata text) external shown { sink = ripemd160(text); }
    function precompiledRecover(uint a) external shown { sink = bytes20(ecrecover(bytes32(a), 27, bytes32(a), 0)); }
    function literals() external shown { string memory s = "short"; s = ""; s = LONG; s = "exactly thirty-two bytes of text"; }
    function zeroValues() external shown { Nest memory nest; uint[2][2] memory grid; bytes memory none; (nest, grid, none); }
    function newArrays(uint a) external shown { new bytes(a); new uint[](0); new Pair[](2); new uint8[][](1); }
    function structs(uint a) external shown { Nest(Pair(a, "ab"), [a, 2], new bytes(3)); }
    function namedFields() external shown { Pair({name: string(new bytes(2)), key: new uint[](1).length}); }
    function arrayLiterals(uint a) external shown { [Pair(a, "ab"), Pair(2, "cd")]; ["ef", "gh"]; }
    function arguments(bytes calldata text) external shown { two("ab", new bytes(1)); two(string(text), stored); }
    function tuples(uint a, bytes calldata text) external shown { (string memory s, bytes memory b) = ("ab", new bytes(1)); (s, b) = (string(text), abi.encode(a)); }
    function results(uint a) external shown { unnamed(a); named(a); pair(); }
    function fromCalldata(bytes calldata text, uint[] calldata list) external shown { bytes memory b = text; uint[] memory l = list; (b, l); }
    function fromStorage() external shown { bytes memory b = stored; b = longStored; uint8[] memory l = storedList; Nest memory n = storedNest; (l, n); }
    function emptyFromStorage() external shown { bytes memory b = neverStored; b; }
    function toStorage() external shown { stored = "ab"; longStored = "a literal of more than thirty-two bytes"; names.push("cd"); }
    function withinStorage() external shown { stored = longStored; storedNest.pair.name = string(stored); storedList = [1, 2]; }
    function calldataToStorage(bytes calldata text, uint[] calldata list) external shown { stored = text; words = list; }
    function keys(bytes calldata text) external shown { byName["ab"] = 1; byName[string(text)] = 2; }
    function logWords(uint a) external shown { emit Words(a, a); }
    function logIndexed(uint a) external shown { emit Indexed("ab", abi.encode(a, a, a), a); }
    function logText(bytes calldata text) external shown { emit Text(text); }
    function callNothing(uint a) external shown { this.quiet(a); }
    function callWord(uint a) external shown { this.word(a); }
    function callLongerAnswer() external shown { Short(address(this)).three(); }
    function callStatic() external shown { this.three(); }
    function callDynamic(bytes calldata text) external shown { this.echo(text); }
    function lowLevel(uint a) external shown { (bool ok,) = address(this).call(abi.encodeCall(this.word, (a))); ok; }
    function lowLevelCalldata(bytes calldata text) external shown { (bool ok,) = address(0x1234).staticcall(text); (ok,) = address(0x1234).call(""); ok; }
    function catchReason() external shown { try this.fail(0) {} catch Error(string memory) {} }
    function catchPanic() external shown { try this.fail(1) returns (uint) {} catch Panic(uint) {} }
    function catchBytes() external shown { try this.fail(0) {} catch (bytes memory) {} try this.fail(0) {} catch {} }
    function decode(uint a, bytes calldata text, uint[] calldata list) external shown { abi.decode(abi.encode(text, list), (bytes, uint[])); abi.decode(abi.encode(a, a), (uint[2])); }
    function requires(uint a, bytes calldata text) external shown { require(a > 0, "ab"); require(a > 0, LONG); require(a > 0, string(text)); }
    function accountCode() external shown { address(0x1234).code; address(0x1234).code.length; type(C).name; }
    function loop() external shown { for (uint i; i < 3; i++) sink = keccak256(abi.encode(Pair(i, "x"))); }
    function deletion(uint a) external shown { Pair memory p = Pair(a, "ab"); delete p; delete p.name; }
    function conditional(uint a) external shown { string memory s = a > 0 ? "ab" : "cde"; bytes memory b = a > 0 ? stored : new bytes(1); (s, b); }
    function modified() external shown { guarded("ab"); }
    function declaredTuple() external shown { (bytes memory x, string memory y) = (stored, "ab"); (x, y); }
    function storedLiterals(uint a) external shown { (stored, longStored) = ("ab", "cd"); byName[string(abi.encode(a))] = 1; }
    function bracketedCode() external shown { (address(0x1234).code).length; }
    function nestedFromCalldata(uint[][] calldata rows) external shown { uint[][] memory copy = rows; copy; }
    function selectorOverObject() external shown {
        uint[] memory loose;
        assembly { loose := add(mload(0x40), 32) mstore(loose, 0) }
        abi.encodeWithSelector(0, loose);
    }
}
// ----
// nothing() -> 0xf1ad7e82caa3d2699cde06b9b8b4ee2a023f312c1b239e474e0444a2fbd7ab6c 128
// encodeWords(uint256) 5 -> 0x80fdd144437a6d5e74d8bd93dd3619c425012a9adbc2da3086227e5e14272b8a 224
// encodeNested(uint256,bytes,uint256[]) 5 96 160 5 "hello" 2 8 9 -> 0x4b8d6fac093bf40441346c4de71083aee82f5b93ebff65ab8be4bb19d0dc750f 1056
// encodePacked(uint256,bytes,uint256[]) 5 96 160 5 "hello" 2 8 9
//   legacy -> 0xa9e222af2750f8ea7d1858a1e2b765a320784a791b80df035bb3d41a5dc40244 302
//   via IR -> 0xbe828b5fca477eaaeafa0e2fefbb53ac0fae4d57a8c986336d910c356ce2985d 384
// encodePackedMemory(uint256,bytes) 5 64 5 "hello"
//   legacy -> 0x4a6d769c53bd59f91413c1572440482a2c6eb0e9c3553027573ee3cfa8903749 231
//   via IR -> 0x4a6d769c53bd59f91413c1572440482a2c6eb0e9c3553027573ee3cfa8903749 256
// encodeSelector(uint256) 5
//   legacy -> 0x814888a0dac4ae47ffdc67e15b73f82c2106e65a76bc8623bbdac11d74b55aee 232
//   via IR -> 0x5ae6a3cb3bf5a2e783858f6f925606962024254898f534043101a8fae146936c 288
// encodeOnlySelector()
//   legacy -> 0x669621eddbe758bbe7874cebbdb6abc97b4244363328e372c37eaa6fdd2bc362 164
//   via IR -> 0xd053f3b77097598811e3564e28036e18e501a0db0063b8c6c7413d70f4127bc6 192
// encodeSignature(uint256,bytes) 5 64 5 "hello"
//   legacy -> 0xe4d333ba29b13ec1422f1dc30fac65e125f06cf47c5ef58c1f3d4a72755d52f1 232
//   via IR -> 0xd003c0407d3d60372e1a8429743098d83de7330b8dcdd21a0d4183a434933d23 288
// encodeLongSignature()
//   legacy -> 0x71085a64bf584538818a09b57b5f4c8900e4031eb9abe145e4041bbe147e0737 296
//   via IR -> 0xc057297433fbc93fc18193f3e1d5863147123404b1abdc464267d489b1250910 352
// encodeCall(uint256) 5
//   legacy -> 0x7f819d68653442084cd94b9171779faa76ed179294d58a8d32a295fe18db2298 196
//   via IR -> 0x7f819d68653442084cd94b9171779faa76ed179294d58a8d32a295fe18db2298 224
// concatenate(bytes) 32 5 "hello"
//   legacy -> 0x6a72b3a0c3995d0541545a27b8923355d3e3a568ddc412c303bedce1a532cd0a 209
//   via IR -> 0x3bbbbf9bc9e5edbd6538242b1dc385d08ad18fc88d3aa1273140eb458a1de21a 256
// hashEncoding(uint256) 5
//   legacy -> 0xb126e4d1eb084e5d08a44958a13b158850c5ffb69c13115e56f5d40723262e2f 257
//   via IR -> 0xb126e4d1eb084e5d08a44958a13b158850c5ffb69c13115e56f5d40723262e2f 288
// hashCalldata(bytes) 32 5 "hello"
//   legacy -> 0xb4f1e5722763f343fb53faf794985bacccfe9123da368de5f67168858cfc71b2 128
//   via IR -> 0x74eb35f44731db571c6c9756ad4839f461104b504bf72f199f43761be42a0bda 192
// hashStorage()
//   legacy -> 0x13e7ee9a3690f2200a51a87689c9be2c45bfb3f1f94577ab4b29c214125a1344 128
//   via IR -> 0xe796022cd8be28f0c77129204fba380b0fca66ab703ac8c38ede050afafd9635 224
// hashLiterals()
//   legacy -> 0xab6287509a2622c31b5cde4c33a1d64ea7d9541e16451cb2ed2abd943dadae92 288
//   via IR -> 0x6557a241a7b2972fdac61952a82ca030a931f47c16a9376796db335fbaf1700b 288
// precompiledSha(bytes) 32 5 "hello"
//   legacy -> 0xa7e3bd2abee4f28608c7e848c65a98fa1b82a6dbe3549f44ec5faad7fda050b1 160
//   via IR -> 0xb4f1e5722763f343fb53faf794985bacccfe9123da368de5f67168858cfc71b2 128
// precompiledShaOfMemory(uint256) 5
//   legacy -> 0x575618809050610cd7b3299fa22807801cb69e29469a7e928eefccc6c4499b05 256
//   via IR -> 0xd959f8559c2e259ad7c03cd2ed3bc4dbe9e9052ed0f0e0ad780122597c3acf54 224
// precompiledRipemd(bytes) 32 5 "hello"
//   legacy -> 0xba8bebc6905b282aaca620e516ff49e1b8ea26522b61f15f98b3a65f305ed200 128
//   via IR -> 0xb4f1e5722763f343fb53faf794985bacccfe9123da368de5f67168858cfc71b2 128
// precompiledRecover(uint256) 5
//   legacy -> 0x810f8cc0390b92d19dcb642c2a462b0a3acf8804fadef001ae69ddf3e124ced1 160
//   via IR -> 0x527447cbefe89b618191b25cf985c2b3ea3b35e7311c3f5cedd62a6c3547651b 128
// literals()
//   legacy -> 0x83908052f1fb0d6e9fb954ac6744a8a7ed1c9cbc8bfec88bab3479c0c079be5c 384
//   via IR -> 0x5a0666de8be4994004a89cb13e3482d6eea1c5cac20a3aff05c4fe2700c3d600 384
// zeroValues() -> 0x71eecb87d6d2507b341012d8d4d8e496d83dd73efbbd27af32e935492ee0c938 544
// newArrays(uint256) 5
//   legacy -> 0xca5efa65ceb9dc88360f45abd2e7665cc939b7e9c763876e7f327fff19306d80 512
//   via IR -> 0xc53f04cd73f093c19cd34a561a924fa12033527070d414380a14b528ea5cb5da 512
// structs(uint256) 5
//   legacy -> 0xcda19ad99cbe21b82a70c2c4f24cfcf8d3cb76730c8185e712bac0c10eddc96b 480
//   via IR -> 0xcac99d47c4d30129e5a482a8af00c157ddc6bb5c463d702d124f67e6c831f9d2 480
// namedFields()
//   legacy -> 0x63b02a61f95aed27047f680ea3cc18d703463b3c63c9a3c7490d8b38781fbd88 320
//   via IR -> 0xa7c60f3f013c69d49f0507c400b0a828f5bfc79c207eb5760f6711b6ae897708 320
// arrayLiterals(uint256) 5 -> 0x171aaf9135f28a07fb460adae4a8790fdee0ae9bc4797db2d5d9877066ad2a86 640
// arguments(bytes) 32 5 "hello"
//   legacy -> 0xef7406f3abebd7ddfb3ae371693ccf05bedc5cde5d6cc30c5d3ed734e74c8a54 384
//   via IR -> 0xef8ae802cce27cd10e624c1c5f5a6aa310b3632f5654800ad7ccac08e1d30974 384
// tuples(uint256,bytes) 5 64 5 "hello"
//   legacy -> 0xf278ff0a0db46f45173b7433d62d95bad3737a3221d8ece2a77426300035f629 384
//   via IR -> 0x6a4a41d5329c900f900ac1c1964db5f627d8d465197a17ce9d9c6a2f8de81006 384
// results(uint256) 5
//   legacy -> 0xb78fe55b3e891c34ef1e2760b07d86ba621ea73ab7dac85ee43f2bbe3c873ab8 576
//   via IR -> 0xecd4748afdcae74c749415047114567a7a14a5c00819a6ef32affc6f391870e1 576
// fromCalldata(bytes,uint256[]) 64 128 5 "hello" 2 8 9
//   legacy -> 0xa520ec5c5a076abfeaa0882af9c07dd0caf599ac6b87628890287f9a8fe947d5 288
//   via IR -> 0xbf437e48f3939abc542b04438ceea6b48657fa4542b3a04745b2d63925f7e63f 288
// fromStorage()
//   legacy -> 0xaacc5a67d50188a00299ebec33990c46ac804a14c1b08be15b4df0c3c813395f 704
//   via IR -> 0xf49dff3aa0a6826d7b3244e9cafa47b05138a6f54af895912d7136973f1ff33f 704
// emptyFromStorage()
//   legacy -> 0x1bfbd33c4bb01e46b8a047cdabd3e8856a67dc1101a616a657d66ed069c534be 160
//   via IR -> 0xdad9c820f7d20822ce2fb9a68049cf78f0ecaf8c81e72a177b89b157dc3b27f4 160
// toStorage()
//   legacy -> 0x9793dce52bdcd6600d3318f359074b9b47d0e2f97aca769eece0ba7890ef16d7 352
//   via IR -> 0xf1ad7e82caa3d2699cde06b9b8b4ee2a023f312c1b239e474e0444a2fbd7ab6c 128
// withinStorage() -> 0x4aea53ed0c6596f59eefce8ba1f4577e634fa8c90c06fbc06bf899d330644a1 192
// calldataToStorage(bytes,uint256[]) 64 128 5 "hello" 2 8 9 -> 0xf1ad7e82caa3d2699cde06b9b8b4ee2a023f312c1b239e474e0444a2fbd7ab6c 128
// keys(bytes) 32 5 "hello" -> 0x5ed5f30527b9f19f08a87c9c7af04b7b19f415999b1f7e84ad40c118243b45bc 128
// logWords(uint256) 5 -> 0x7da007497e7d05743c561744a29afc08fb5d14a891936214cb264d96c9073db7 128
//   log 0x54840818a5c5b70e420d75289748ba92f6708a9745e5821560f011fa892c687f | 5 5
// logIndexed(uint256) 5 -> 0x84c5c76138ac8740a1e17229fe52d44a673db406a0bd1637cb1157723fe30379 256
//   log 0x10687cfdae6342b9b7d6ad4c159aa3e8ff53fde53e8fefeb4fd6e052268ece05 0x67fad3bfa1e0321bd021ca805ce14876e50acac8ca8532eda8cbf924da565160 0x9e75a1cfad7c88c90e198fc62cd8cf37b413777fc45a8c47fd3111daa33e8b45 | 5
// logText(bytes) 32 5 "hello" -> 0x188867e684db2850112bd54851c68a51400c7d0c1118b099052e364ee46ae7f8 128
//   log 0x1d60c771e2df4ad245d0af30e8564ef65a48c0db512645d00b40a8011207e64a | 32 5 "hello"
// callNothing(uint256) 5 -> 0x5c85f706a90866d22e700ce0fefbf24c5740a6e2f1694910c3e21d7e479a24d6 128
// callWord(uint256) 5 -> 0x3b18dd85e0c71741bf9758a74d372ae4389dbce0fddf69b7059eeda9588f9ec5 160
// callLongerAnswer()
//   legacy -> 0x6f7944caea76267b1e4da2634c3aa6797c528b091ba20bea63d6a9f26deda50e 224
//   via IR -> 0x6f7944caea76267b1e4da2634c3aa6797c528b091ba20bea63d6a9f26deda50e 160
// callStatic() -> 0x84256cddb4cc01b27b0c78f3ce7931693e04974943bcc6bfa540a5aaa939f776 320
// callDynamic(bytes) 32 5 "hello" -> 0x88badcc3f19780989f2304d72aa7e5519737b5013e17b702c2525e43192ec402 288
// lowLevel(uint256) 5
//   legacy -> 0xb8f4a63c160df4bdb6df41f7815e4a74f3bdec2c6e870c3bbc65dafb0668a086 260
//   via IR -> 0x83baf70797c965c4fd49bab8fff91ec9d466d389726a5efd9c1f38da7bc0918e 288
// lowLevelCalldata(bytes) 32 5 "hello" -> 0xb4f1e5722763f343fb53faf794985bacccfe9123da368de5f67168858cfc71b2 128
// catchReason() -> 0xc97f9cfe4314710d4be094d0711e3943c2150db2a1df4133f5bc35abb0b20018 224
// catchPanic() -> 0xaaccabcae261d97fc63316af4074d4caf68915366fd45c7697778029b9578cbe 128
// catchBytes() -> 0x16ad841840d3681a8e148b98105c203508fcfa5fa514122e63fa391d9cb05709 288
// decode(uint256,bytes,uint256[]) 5 96 160 5 "hello" 2 8 9 -> 0x22298d84b8ded6f83e48c08b507a56a5d09860342c1928c9b4428fdaccf2e429 704
// requires(uint256,bytes) 5 64 5 "hello"
//   legacy -> 0x16b71c9a42dde5e5af172af6d29c61756003a6dc3fc74a529c5bbb3f5b52f49d 224
//   via IR -> 0x700946886fca66b247dcab5d8bfaf4fa9f7cef81e1d378d96267304f92122e38 224
// accountCode() -> 0x90199ae23b6e27b5917466fff425512ca2522c93f89c4ed95de5f415027259b2 224
// loop() -> 0xfbb0db32a47770d9a8e2237404afc25a23cc7d7682d9d1959d912c2c0a634484 1088
// deletion(uint256) 5 -> 0x9795f32783bd66012ad28b631974f0eb5281f3d814f99ca04d5179f68533464 320
// conditional(uint256) 5 -> 0x9bb0d70f28ad3e320920302508770a0603e742fd0253aabeba37540e966905f7 256
// modified() -> 0x7def8f9beb098b5bfcd9d6b4875c6ea52c5b5a8a5b7f999e171fc74e71f4e330 320
// declaredTuple()
//   legacy -> 0x9bb0d70f28ad3e320920302508770a0603e742fd0253aabeba37540e966905f7 256
//   via IR -> 0x1da4e19006c7a2c2b252462a5519c1df45e13a43070db4ee3e6e3050de4c2837 256
// storedLiterals(uint256) 5
//   legacy -> 0x287abced8d084b98020657baa8e1387a094f37008b96212d9b4fb35e04290980 320
//   via IR -> 0x6fd16507213b6c32226e1177f604b01dcbfdde7afa283c23deb666f1d58ba668 192
// bracketedCode() -> 0x1bfbd33c4bb01e46b8a047cdabd3e8856a67dc1101a616a657d66ed069c534be 160
// nestedFromCalldata(uint256[][]) 32 1 32 1 7 -> 0xdb299edd17dd684f2c2c4420d490773ad78022f87a1e5f5d75c4ab928c05a8b 256
// selectorOverObject()
//   legacy -> 0xc03596a9eb65839ebef90e349033282017bd968ba4154a9a6454ccf033ebfc62 228
//   via IR -> 0xc03596a9eb65839ebef90e349033282017bd968ba4154a9a6454ccf033ebfc62 256
