contract C {
    uint256 x;
    function reads() external pure returns (uint256) { return x; }
    function writes() external view { x = 1; }
    function idle(uint256 unused) external returns (uint256) { return 1; }
}
// ----
// [5667] Warning: `unused` is never used. Remove its name.
//  --> main:5:19:
//   |
// 5 |     function idle(uint256 unused) external returns (uint256) { return 1; }
//   |                   ^^^^^^^^^^^^^^
// [2527] TypeError: This reads the state, but the function is `pure`. Mark it `view`.
//  --> main:3:63:
//   |
// 3 |     function reads() external pure returns (uint256) { return x; }
//   |                                                               ^
// [8961] TypeError: This can change the state, but the function is `view`.
//  --> main:4:39:
//   |
// 4 |     function writes() external view { x = 1; }
//   |                                       ^
// [2018] Warning: This function can be `pure`.
//  --> main:5:5:
//   |
// 5 |     function idle(uint256 unused) external returns (uint256) { return 1; }
//   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
