// Names are resolved before types are checked, even in the parts of an invalid expression.
contract Vault {
    function run(bool flag) external {
        flag[absent1];
        (flag, , absent2);
        [absent3] = flag;
        flag{gas: absent4}();
        this.run{fuel: absent5}(flag);
    }
}
// ----
// [7576] DeclarationError: `absent1` is not declared, or not visible here.
//  --> main:4:14:
//   |
// 4 |         flag[absent1];
//   |              ^^^^^^^
// [7576] DeclarationError: `absent2` is not declared, or not visible here.
//  --> main:5:18:
//   |
// 5 |         (flag, , absent2);
//   |                  ^^^^^^^
// [7576] DeclarationError: `absent3` is not declared, or not visible here.
//  --> main:6:10:
//   |
// 6 |         [absent3] = flag;
//   |          ^^^^^^^
// [7576] DeclarationError: `absent4` is not declared, or not visible here.
//  --> main:7:19:
//   |
// 7 |         flag{gas: absent4}();
//   |                   ^^^^^^^
// [7576] DeclarationError: `absent5` is not declared, or not visible here.
//  --> main:8:24:
//   |
// 8 |         this.run{fuel: absent5}(flag);
//   |                        ^^^^^^^
