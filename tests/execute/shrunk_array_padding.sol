// settings: {"viaIR": false}
// An assignment clears whole slots of the structs that it removes, while `delete` keeps their unused bytes.
struct S { uint8 a; uint16 b; }

contract C {
    S[] list;
    S[] empty;

    function soiled() internal returns (uint slot) {
        S storage s = list.push();
        assembly { slot := s.slot sstore(slot, not(0)) }
    }
    function assigned() external returns (uint r) { uint slot = soiled(); list = empty; assembly { r := sload(slot) } }
    function deleted() external returns (uint r) { uint slot = soiled(); delete list; assembly { r := sload(slot) } }
}
// ----
// assigned() -> 0
// deleted() -> -16777216
