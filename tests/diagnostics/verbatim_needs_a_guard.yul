// unlike solc: it fails with an internal error.
// language: Yul
{
    let a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r := verbatim_0i_18o(hex"5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f")
    sstore(0, a)
    log4(0, 0, b, c, d, e)
    log4(0, 0, f, g, h, i)
    log4(0, 0, j, k, l, m)
    log4(0, 0, n, o, p, q)
    sstore(1, r)
}
// ----
// [-] CompilerError: This code needs more than the stack can reach, and `verbatim` may use any memory. Reserve some with `memoryguard`.
//  --> main:4:65:
//   |
// 4 |     let a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r := verbatim_0i_18o(hex"5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f5f")
//   |                                                                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
