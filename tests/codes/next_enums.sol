pragma experimental next;
enum Offer { Closed, Open(uint8, bool) }
enum Tree { Leaf, Node(Tree[]) }
// case: 20801
function f(Offer o) pure { match (o) { case "x" {} } }
// case: 20802
function f(Offer o) pure { match (o) { case Offer.Closed {} case Offer.Open(_, true) {} } }
// case: 20802
function f(bool a, bool b) pure { match (a, b) { case (true, _) {} case (_, true) {} } }
// case: 20803
function f(Offer o) pure { match (o) { case Offer.Open(_, _) {} case Offer.Open(1, _) {} default {} } }
// case: 20804
enum Many {
V0, V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15,
V16, V17, V18, V19, V20, V21, V22, V23, V24, V25, V26, V27, V28, V29, V30, V31,
V32, V33, V34, V35, V36, V37, V38, V39, V40, V41, V42, V43, V44, V45, V46, V47,
V48, V49, V50, V51, V52, V53, V54, V55, V56, V57, V58, V59, V60, V61, V62, V63,
V64, V65, V66, V67, V68, V69, V70, V71, V72, V73, V74, V75, V76, V77, V78, V79,
V80, V81, V82, V83, V84, V85, V86, V87, V88, V89, V90, V91, V92, V93, V94, V95,
V96, V97, V98, V99, V100, V101, V102, V103, V104, V105, V106, V107, V108, V109, V110, V111,
V112, V113, V114, V115, V116, V117, V118, V119, V120, V121, V122, V123, V124, V125, V126, V127,
V128, V129, V130, V131, V132, V133, V134, V135, V136, V137, V138, V139, V140, V141, V142, V143,
V144, V145, V146, V147, V148, V149, V150, V151, V152, V153, V154, V155, V156, V157, V158, V159,
V160, V161, V162, V163, V164, V165, V166, V167, V168, V169, V170, V171, V172, V173, V174, V175,
V176, V177, V178, V179, V180, V181, V182, V183, V184, V185, V186, V187, V188, V189, V190, V191,
V192, V193, V194, V195, V196, V197, V198, V199, V200, V201, V202, V203, V204, V205, V206, V207,
V208, V209, V210, V211, V212, V213, V214, V215, V216, V217, V218, V219, V220, V221, V222, V223,
V224, V225, V226, V227, V228, V229, V230, V231, V232, V233, V234, V235, V236, V237, V238, V239,
V240, V241, V242, V243, V244, V245, V246, V247, V248, V249, V250, V251, V252, V253, V254, V255,
Last(uint) }
// case: 20805
enum Held { Some(mapping(uint => uint)) }
// case: 20806
enum List { End, More(uint, List) }
// case: 20807
contract C { Tree tree; }
// case: 20807
contract C { function f(Tree tree) external {} }
// case: 20808
function f(Offer o) pure returns (uint8) { return uint8(o); }
// case: 20809
function f(Offer o) pure returns (bool) { return o == Offer.Closed; }
// case: 20810
function f(Offer o) pure { match (o) { case Offer.Open(_) {} default {} } }
// case: 20811
enum W<T> { Of(T, T, T, T, T, T, T) } contract C { function f() external pure { W<W<W<uint>>> w; w; } }
// case: 20812
uint constant LIMIT = 3; function f(uint n) pure { match (n) { case LIMIT {} } }
// case: 20812
function f(uint n, comptime uint limit) pure { match (n, true) { case (limit, true) {} default {} } }
// case: 20812
contract C { uint immutable limit = 3; function f(uint n) external pure { match (n, true) { case (limit, true) {} default {} } } }
// case: 20812
enum Light { red, green } function f(Light light) pure { match (light, true) { case (red, true) {} default {} } }
// case: 20812
enum Light { Red, Green } enum Lamp { Off, On(Light) } function f(Lamp lamp) pure { match (lamp) { case Lamp.On(Off) {} default {} } }
// case: 20813
enum Box { Sized(uint width, uint height) } function f(Box box) pure { match (box) { case Box.Sized(height, _) {} } }
// ----
// [20801] ParserError: Expected a pattern: `E.V(..)`, a name, `_`, a number or a boolean here, but found a string.
//  --> main:4:45:
//   |
// 4 | function f(Offer o) pure { match (o) { case "x" {} } }
//   |                                             ^^^
// [20802] TypeError: No arm fits `Offer.Open(_, false)`. Add a `case` for it, or a `default`.
//  --> main:4:28:
//   |
// 4 | function f(Offer o) pure { match (o) { case Offer.Closed {} case Offer.Open(_, true) {} } }
//   |                            ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20802] TypeError: No arm fits `(false, false)`. Add a `case` for it, or a `default`.
//  --> main:4:35:
//   |
// 4 | function f(bool a, bool b) pure { match (a, b) { case (true, _) {} case (_, true) {} } }
//   |                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20803] TypeError: The arms before this one take all that it could. Remove it, or move it up.
//  --> main:4:65:
//   |
// 4 | function f(Offer o) pure { match (o) { case Offer.Open(_, _) {} case Offer.Open(1, _) {} default {} } }
//   |                                                                 ^^^^^^^^^^^^^^^^^^^^^^^^
// [20804] DeclarationError: An enum has at most 256 members. Nest one enum in another for more.
//  --> main:4:1:
//   |
// 4 | enum Many {
//   | ^ (from here, over several lines)
// [20805] TypeError: An enum is copied whole, so it cannot hold a mapping. Point to one with `storage`, or keep a key.
//  --> main:4:1:
//   |
// 4 | enum Held { Some(mapping(uint => uint)) }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20806] TypeError: The enum holds itself. Put a dynamic array between.
//  --> main:4:1:
//   |
// 4 | enum List { End, More(uint, List) }
//   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
// [20807] TypeError: A recursive enum cannot be in storage. Keep its nodes in an array, and link them by index.
//  --> main:4:14:
//   |
// 4 | contract C { Tree tree; }
//   |              ^^^^^^^^^
// [20807] TypeError: A recursive enum has no encoding. Flatten it into an array first.
//  --> main:4:25:
//   |
// 4 | contract C { function f(Tree tree) external {} }
//   |                         ^^^^^^^^^
// [20808] TypeError: `Offer` does not convert to `uint8`. An enum with data is made from a variant, and taken apart by `match`.
//  --> main:4:51:
//   |
// 4 | function f(Offer o) pure returns (uint8) { return uint8(o); }
//   |                                                   ^^^^^^^^
// [20809] TypeError: `==` does not apply to `Offer` and `Offer`. Bind the operator with `using`, or use `match`.
//  --> main:4:50:
//   |
// 4 | function f(Offer o) pure returns (bool) { return o == Offer.Closed; }
//   |                                                  ^^^^^^^^^^^^^^^^^
// [20810] TypeError: There are 1 patterns here for 2 values. Write one for each, with `_` for any value.
//  --> main:4:45:
//   |
// 4 | function f(Offer o) pure { match (o) { case Offer.Open(_) {} default {} } }
//   |                                             ^^^^^^^^^^^^^
// [20811] TypeError: A value of this enum takes over 256 words of stack. Put its larger payloads into structs.
//  --> main:4:81:
//   |
// 4 | enum W<T> { Of(T, T, T, T, T, T, T) } contract C { function f() external pure { W<W<W<uint>>> w; w; } }
//   |                                                                                 ^^^^^^^^^^^^^^^
// [20812] TypeError: `LIMIT` here declares a variable that fits every value, and does not test for the constant. Choose another name, and compare it with `LIMIT` in an `if`.
//  --> main:4:69:
//   |
// 4 | uint constant LIMIT = 3; function f(uint n) pure { match (n) { case LIMIT {} } }
//   |                                                                     ^^^^^
// [20812] TypeError: `limit` here declares a variable that fits every value, and does not test for the constant. Choose another name, and compare it with `limit` in an `if`.
//  --> main:4:72:
//   |
// 4 | function f(uint n, comptime uint limit) pure { match (n, true) { case (limit, true) {} default {} } }
//   |                                                                        ^^^^^
// [20812] TypeError: `limit` here declares a variable that fits every value, and does not test for the immutable. Choose another name, and compare it with `limit` in an `if`.
//  --> main:4:99:
//   |
// 4 | contract C { uint immutable limit = 3; function f(uint n) external pure { match (n, true) { case (limit, true) {} default {} } } }
//   |                                                                                                   ^^^^^
// [20812] TypeError: `red` alone declares a variable that fits every value. Write `Light.red` to test for the variant, or choose another name.
//  --> main:4:86:
//   |
// 4 | enum Light { red, green } function f(Light light) pure { match (light, true) { case (red, true) {} default {} } }
//   |                                                                                      ^^^
// [20812] TypeError: `Off` alone declares a variable that fits every value. Write `Lamp.Off` to test for the variant, or choose another name.
//  --> main:4:113:
//   |
// 4 |  ...  Red, Green } enum Lamp { Off, On(Light) } function f(Lamp lamp) pure { match (lamp) { case Lamp.On(Off) {} default {} } }
//   |                                                                                                          ^^^
// [20813] TypeError: Fields are matched by position: this is field 1, and `height` is field 2. Move the name there, or choose another.
//  --> main:4:101:
//   |
// 4 | enum Box { Sized(uint width, uint height) } function f(Box box) pure { match (box) { case Box.Sized(height, _) {} } }
//   |                                                                                                     ^^^^^^
