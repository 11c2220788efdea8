// outputs: ssa
// Without the optimizer, a routine is inlined if it is tiny, or if its one call is in an entry
// point. The decoder that two entry points share stays, and so does every function of the source.
contract C {
    function once(address a, uint8 b, bool c) external pure returns (uint256) { return 1; }
    function shared(address a, address b, uint16 c) external {}
    function sharedToo(address a, address b, uint16 c) external {}
}
// ----
// C ssa:
// object 0 "C" @C creation heap 128
// object 1 "C_deployed" @C_1 heap 128
//
// fn @C() {
//   v0 = heap_start.0
//   mstore 64, v0
//   v1 = callvalue
//   guard.bare v1
//   v2 = data_size.object1
//   v3 = data_offset.object1
//   codecopy 0, v3, v2
//   return 0, v2
// }
//
// fn @C_1() {
//   v0 = callvalue
//   guard.empty v0
//   v1 = calldataload 0
//   v2 = shr 224, v1
//   switch v2, 0xa7e1d9e: b1, 0xbf3281fd: b2, 0xe661d4bf: b3, default: b4
// b1:
//   @once_address_uint8_bool()
//   unreachable
// b2:
//   @shared_address_address_uint16()
//   unreachable
// b3:
//   @sharedToo_address_address_uint16()
//   unreachable
// b4:
//   fail.empty
// }
//
// fn @once_address_uint8_bool() inline_never {
//   v0 = heap_start.0
//   mstore 64, v0
//   v1 = calldatasize
//   v2 = lt v1, 100
//   guard.empty v2
//   v3 = calldataload 4
//   v4 = shr 160, v3
//   guard.empty v4
//   v5 = calldataload 36
//   v6 = shr 8, v5
//   guard.empty v6
//   v7 = calldataload 68
//   v8 = gt v7, 1
//   guard.empty v8
//   v9 = @once(v3, v5, v7)
//   mstore 0, v9
//   return 0, 32
// }
//
// fn @shared_address_address_uint16() inline_never {
//   v0 = heap_start.0
//   mstore 64, v0
//   v1, v2, v3 = @abi_decode()
//   @shared(v1, v2, v3)
//   stop
// }
//
// fn @sharedToo_address_address_uint16() inline_never {
//   v0 = heap_start.0
//   mstore 64, v0
//   v1, v2, v3 = @abi_decode()
//   @sharedToo(v1, v2, v3)
//   stop
// }
//
// fn @once(v0, v1, v2) -> 1 {
//   v3 = name.0.242 v0
//   v4 = name.0.253 v1
//   v5 = name.0.262 v2
//   mark
//   mark
//   release.0.242 v3
//   release.0.253 v4
//   release.0.262 v5
//   ret 1
// }
//
// fn @abi_decode() -> 3 exposed_memory {
//   v0 = calldatasize
//   v1 = lt v0, 100
//   guard.empty v1
//   v2 = calldataload 4
//   v3 = shr 160, v2
//   guard.empty v3
//   v4 = calldataload 36
//   v5 = shr 160, v4
//   guard.empty v5
//   v6 = calldataload 68
//   v7 = shr 16, v6
//   guard.empty v7
//   ret v2, v4, v6
// }
//
// fn @shared(v0, v1, v2) {
//   v3 = name.0.336 v0
//   v4 = name.0.347 v1
//   v5 = name.0.358 v2
//   mark
//   release.0.336 v3
//   release.0.347 v4
//   release.0.358 v5
//   ret
// }
//
// fn @sharedToo(v0, v1, v2) {
//   v3 = name.0.403 v0
//   v4 = name.0.414 v1
//   v5 = name.0.425 v2
//   mark
//   release.0.403 v3
//   release.0.414 v4
//   release.0.425 v5
//   ret
// }
