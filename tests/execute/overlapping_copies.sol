// A recursive struct is copied by way of memory only if it lies inside its target. Only a direct copy takes over an
// enum that is out of range.
contract C {
    enum Side { Left, Right }
    struct Tree { Tree[] children; uint256 label; Side[1] sides; }
    Tree tree;
    function plant(uint256 side) external {
        assembly { sstore(tree.slot, 0) }
        Tree storage child = tree.children.push();
        assembly { sstore(child.slot, 0) }
        child.label = 5;
        Tree storage grandchild = child.children.push();
        grandchild.label = 6;
        assembly { sstore(add(grandchild.slot, 2), side) }
        tree.children.push();
    }
    function copy(uint256 way) external returns (uint256, uint256) {
        Tree storage child = tree.children[0];
        if (way == 0) tree = child;
        if (way == 1) tree = child.children[0];
        if (way == 2) tree.children = child.children;
        if (way == 3) tree.children[1] = child;
        if (way == 4) tree.children[0] = child;
        return (tree.label, tree.children.length == 0 ? 0 : tree.children[tree.children.length - 1].label);
    }
}
// ----
// plant(uint256) 1 ->
// copy(uint256) 0 -> 5 6
// plant(uint256) 1 ->
// copy(uint256) 1 -> 6 0
// plant(uint256) 1 ->
// copy(uint256) 2 -> 6 6
// plant(uint256) 7 ->
// copy(uint256) 0 -> revert hex:4e487b71 33
// copy(uint256) 4 -> 6 0
// copy(uint256) 3 -> 6 5
