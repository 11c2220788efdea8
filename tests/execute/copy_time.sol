library Lib {
    function first(uint256[] memory all, uint256) internal pure returns (uint256) { return all[0]; }
    function far(uint256[] memory all, uint256) external pure returns (uint256) { return all[0]; }
}
// Each function shows whether `list` was copied before or after `change` ran.
contract C {
    using Lib for uint256[];
    struct Holder { uint256[] list; uint256 other; }
    uint256[] list;
    bytes text;
    modifier fresh() { list = [1]; text = "a"; _; }
    function change() internal returns (uint256) { list[0] = 2; text = "b"; return 0; }
    function both() internal returns (uint256[] memory, uint256) { return (list, change()); }
    function pointers() internal view returns (uint256[] storage, uint256) { return (list, 0); }

    function declared() external fresh returns (uint256) { (uint256[] memory copy, ) = (list, change()); return copy[0]; }
    function returned() external fresh returns (uint256) { (uint256[] memory copy, ) = both(); return copy[0]; }
    function nested() external fresh returns (uint256 n) {
        uint256[] memory copy;
        ((copy, n), n) = ((list, 0), change());
        return copy[0];
    }
    function chosen(bool which) external fresh returns (uint256) {
        uint256[] memory copy;
        (copy, ) = which ? (list, change()) : (copy, change());
        return copy[0];
    }
    function assigned() external fresh returns (uint256) { uint256[][1] memory all; all[change()] = list; return all[0][0]; }
    function unpacked() external fresh returns (uint256) {
        uint256[][1] memory all;
        (all[change()], ) = pointers();
        return all[0][0];
    }
    function overwritten() external fresh returns (uint256) { uint256[] memory copy; (copy, list[0]) = (list, 2); return copy[0]; }
    function field() external fresh returns (uint256) { return Holder(list, change()).list[0]; }
    function element() external fresh returns (uint256) { return [list, new uint256[](change())][0][0]; }
    function argument() external fresh returns (uint256) { return Lib.first(list, change()); }
    function receiver() external fresh returns (uint256) { return list.first(change()); }
    function farReceiver() external fresh returns (uint256) { return list.far(change()); }
    function converted() external fresh returns (bytes memory) { return abi.encodePacked(bytes1(text), uint8(change())); }
}
// ----
// declared() -> 2
// returned() -> 2
// nested() -> 2
// chosen(bool) 1 -> 2
// assigned()
//   legacy -> 1
//   via IR -> 2
// unpacked()
//   legacy -> 1
//   via IR -> 2
// overwritten()
//   legacy -> 1
//   via IR -> 2
// field()
//   legacy -> 1
//   via IR -> 2
// element() -> 1
// argument()
//   legacy -> 1
//   via IR -> 2
// receiver()
//   legacy -> 2
//   via IR -> 1
// farReceiver() -> 1
// converted() -> 32 2 "a"
