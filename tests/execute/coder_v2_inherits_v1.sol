// settings: {"viaIR": false}
// Which coder decodes: that of the innermost body around the code, or else that of the deployed contract.
// A 2 in a result is coder v1, which cleans 0x302. A revert is coder v2.
pragma abicoder v2;
import "other";
contract C is Base {
    modifier near() { _; }
    function afterFar() external far takes(abi.decode(DIRTY, (uint8))) returns (uint8) { return seen; }
    function afterNear() external far near takes(abi.decode(DIRTY, (uint8))) returns (uint8) { return seen; }
    function bodyInFar() external far returns (uint8) { return abi.decode(DIRTY, (uint8)); }
    function inFree() external pure returns (uint8) { return free(); }
    function inLibrary() external pure returns (uint8) { return Tools.decode(); }
    function inConstant() external pure returns (uint8) { return DECODED; }
    function initializer() external returns (uint8) { return new Initialized().x(); }
    function baseArgument() external returns (uint8) { return new Given().x(); }
    function headerArgument() external returns (uint8) { return new Listed().x(); }
    function constructorBody() external returns (uint8) { return new Built().x(); }
    function constructorModifier() external returns (uint8) { return new Modified().x(); }
    function twin() external returns (uint8) { return new Twin().first(); }
}
contract Initialized is WithInitializer {}
contract Given is WithArgument {}
contract Listed is WithHeader {}
contract Built is WithBody {}
contract Modified is WithModifier {}
// file: other
pragma abicoder v1;
bytes constant DIRTY = abi.encode(0x302);
uint8 constant DECODED = abi.decode(DIRTY, (uint8));
function free() pure returns (uint8) { return abi.decode(DIRTY, (uint8)); }
library Tools { function decode() internal pure returns (uint8) { return abi.decode(DIRTY, (uint8)); } }
abstract contract Base {
    enum Side { Left, Right }
    uint8 seen;
    mapping(Side => uint256) public bySide;
    uint8 public constant SHOWN = abi.decode(DIRTY, (uint8));
    modifier far() { _; }
    modifier takes(uint8 value) { seen = value; _; }
    modifier decodes() { seen = abi.decode(DIRTY, (uint8)); _; }
    function first() external takes(abi.decode(DIRTY, (uint8))) returns (uint8) { return seen; }
    function inModifier() external decodes returns (uint8) { return seen; }
    function inherited() external pure returns (uint8) { return abi.decode(DIRTY, (uint8)); }
    function parameter(uint8 value) external pure returns (uint8) { return value; }
}
// Its functions differ from those of `C` in the coder alone.
contract Twin is Base {}
abstract contract Root { uint8 public x; constructor(uint8 value) { x = value; } }
abstract contract WithInitializer { uint8 public x = abi.decode(DIRTY, (uint8)); }
abstract contract WithArgument is Root { constructor() Root(abi.decode(DIRTY, (uint8))) {} }
abstract contract WithHeader is Root(abi.decode(DIRTY, (uint8))) {}
abstract contract WithBody { uint8 public x; constructor() { x = abi.decode(DIRTY, (uint8)); } }
abstract contract WithModifier {
    uint8 public x;
    modifier takes(uint8 value) { x = value; _; }
    constructor() takes(abi.decode(DIRTY, (uint8))) {}
}
// ----
// afterFar() -> 2
// afterNear() -> revert
// bodyInFar() -> revert
// inFree() -> 2
// inLibrary() -> 2
// inConstant() -> revert
// initializer() -> revert
// baseArgument() -> revert
// headerArgument() -> revert
// constructorBody() -> 2
// constructorModifier() -> revert
// twin() -> 2
// bySide(uint8) 9 -> revert
// SHOWN() -> revert
// first() -> revert
// inModifier() -> 2
// inherited() -> 2
// parameter(uint8) 0x302 -> revert
