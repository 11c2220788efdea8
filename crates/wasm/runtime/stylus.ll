; Stylus. Its words and addresses have the most significant byte first. Writes to storage wait in the host's cache,
; which is flushed before any other code can see them, and before the gas is read.

import void @read_args(ptr)
import void @write_result(ptr, i32)
import void @exit_early(i32)
import void @storage_load_bytes32(ptr, ptr)
import void @storage_cache_bytes32(ptr, ptr)
import void @storage_flush_cache(i32)
import void @transient_load_bytes32(ptr, ptr)
import void @transient_store_bytes32(ptr, ptr)
import i32 @call_contract(ptr, ptr, i32, ptr, i64, ptr)
import i32 @delegate_call_contract(ptr, ptr, i32, i64, ptr)
import i32 @static_call_contract(ptr, ptr, i32, i64, ptr)
import i32 @return_data_size()
import i32 @read_return_data(ptr, i32, i32)
import void @create1(ptr, i32, ptr, ptr, ptr)
import void @create2(ptr, i32, ptr, ptr, ptr, ptr)
import void @emit_log(ptr, i32, i32)
import void @contract_address(ptr)
import void @msg_sender(ptr)
import void @msg_value(ptr)
import void @tx_origin(ptr)
import void @tx_gas_price(ptr)
import void @block_coinbase(ptr)
import void @block_basefee(ptr)
import i64 @evm_gas_left()
import i64 @block_number()
import i64 @block_timestamp()
import i64 @block_gas_limit()
import i64 @chainid()
import void @account_balance(ptr, ptr)
import void @account_codehash(ptr, ptr)
import i32 @account_code_size(ptr)
import i32 @account_code(ptr, i32, i32, ptr)
import void @native_keccak256(ptr, i32, ptr)
import void @math_div(ptr, ptr)
import void @math_mod(ptr, ptr)
import void @math_pow(ptr, ptr)
import void @math_add_mod(ptr, ptr, ptr)
import void @math_mul_mod(ptr, ptr, ptr)
import void @pay_for_memory_grow(i32)

@second = internal global i256 0, align 8
@third = internal global i256 0, align 8
; The host writes the length of returned data here, which is read from it again when needed.
@unused = internal global i32 0

define i32 @user_entrypoint(i32 %size) {
  %place = call ptr @start(ptr @__heap_base, i32 %size)
  call void @read_args(ptr %place)
  call void @entry()
  unreachable
}

; The host charges for growth by itself, but refuses a module that can grow and lacks this import.
define internal void @host.grow() {
  call void @pay_for_memory_grow(i32 0)
  ret void
}

; An exceptional halt takes all the gas on the EVM. A trap gives it back on Stylus, but an exhausted stack does not.
define internal void @host.halt() noreturn noinline {
  notail call void @host.halt()
  unreachable
}

; Whether a store has reached the chain, which shows that the call is not static, and whether any is in the cache.
@may_store = internal global i1 false
@is_dirty = internal global i1 false

; A flush has a price and needs 2,300 gas to be left, even if it writes nothing.
define internal void @flush_if_dirty() {
  %is_dirty = load i1, ptr @is_dirty
  br i1 %is_dirty, label %flush, label %done
flush:
  store i1 false, ptr @is_dirty
  call void @storage_flush_cache(i32 0)
  br label %done
done:
  ret void
}

define internal i64 @evm.gas() {
  call void @flush_if_dirty()
  %gas = call i64 @evm_gas_left()
  ret i64 %gas
}

define internal void @host.succeed(ptr %data, i32 %length) {
  call void @flush_if_dirty()
  call void @write_result(ptr %data, i32 %length)
  call void @exit_early(i32 0)
  unreachable
}

define internal void @host.fail(ptr %data, i32 %length) {
  call void @write_result(ptr %data, i32 %length)
  call void @exit_early(i32 1)
  unreachable
}

define internal i32 @host.returned_size() {
  %size = call i32 @return_data_size()
  ret i32 %size
}

define internal void @host.copy_returned(ptr %to, i32 %offset, i32 %length) {
  call i32 @read_return_data(ptr %to, i32 %offset, i32 %length)
  ret void
}

; Puts two words into @buffer and @second.
define internal void @give_two(ptr %a, ptr %b) #1 {
  call void @swap(ptr @buffer, ptr %a)
  call void @swap(ptr @second, ptr %b)
  ret void
}

define internal void @evm.sload(ptr %to, ptr %slot) #1 {
  call void @swap(ptr @buffer, ptr %slot)
  call void @storage_load_bytes32(ptr @buffer, ptr %to)
  call void @swap(ptr %to, ptr %to)
  ret void
}

; On the EVM a static call fails at its first store. The cache would hide a store until the flush, and for good if the
; slot then has its old value. So the first store is written through an empty cache.
define internal void @evm.sstore(ptr %slot, ptr %value) #1 {
  call void @give_two(ptr %slot, ptr %value)
  %may_store = load i1, ptr @may_store
  br i1 %may_store, label %cached, label %first
cached:
  store i1 true, ptr @is_dirty
  call void @storage_cache_bytes32(ptr @buffer, ptr @second)
  ret void
first:
  store i1 true, ptr @may_store
  call void @storage_flush_cache(i32 1)
  call void @storage_cache_bytes32(ptr @buffer, ptr @second)
  call void @storage_flush_cache(i32 0)
  ret void
}

define internal void @evm.tload(ptr %to, ptr %slot) #1 {
  call void @swap(ptr @buffer, ptr %slot)
  call void @transient_load_bytes32(ptr @buffer, ptr %to)
  call void @swap(ptr %to, ptr %to)
  ret void
}

define internal void @evm.tstore(ptr %slot, ptr %value) #1 {
  call void @give_two(ptr %slot, ptr %value)
  call void @transient_store_bytes32(ptr @buffer, ptr @second)
  ret void
}

define internal void @evm.div(ptr %to, ptr %a, ptr %b) #1 {
  call void @give_two(ptr %a, ptr %b)
  call void @math_div(ptr @buffer, ptr @second)
  call void @swap(ptr %to, ptr @buffer)
  ret void
}

define internal void @evm.mod(ptr %to, ptr %a, ptr %b) #1 {
  call void @give_two(ptr %a, ptr %b)
  call void @math_mod(ptr @buffer, ptr @second)
  call void @swap(ptr %to, ptr @buffer)
  ret void
}

define internal void @evm.exp(ptr %to, ptr %a, ptr %b) #1 {
  call void @give_two(ptr %a, ptr %b)
  call void @math_pow(ptr @buffer, ptr @second)
  call void @swap(ptr %to, ptr @buffer)
  ret void
}

define internal void @evm.addmod(ptr %to, ptr %a, ptr %b, ptr %modulus) #1 {
  call void @give_two(ptr %a, ptr %b)
  call void @swap(ptr @third, ptr %modulus)
  call void @math_add_mod(ptr @buffer, ptr @second, ptr @third)
  call void @swap(ptr %to, ptr @buffer)
  ret void
}

define internal void @evm.mulmod(ptr %to, ptr %a, ptr %b, ptr %modulus) #1 {
  call void @give_two(ptr %a, ptr %b)
  call void @swap(ptr @third, ptr %modulus)
  call void @math_mul_mod(ptr @buffer, ptr @second, ptr @third)
  call void @swap(ptr %to, ptr @buffer)
  ret void
}

define internal void @evm.keccak256(ptr %to, i64 %start, i64 %length) #1 {
  %place = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @native_keccak256(ptr %place, i32 %bytes, ptr %to)
  call void @swap(ptr %to, ptr %to)
  ret void
}

; The host wants the topics just before the data, so they borrow that place.
define internal void @log(i64 %start, i64 %length, i32 %count, ptr %a, ptr %b, ptr %c, ptr %d) #1 {
  %saved = alloca [4 x i256], align 8
  %topics = alloca [4 x i256], align 8
  %second = getelementptr i256, ptr %topics, i32 1
  %third = getelementptr i256, ptr %topics, i32 2
  %fourth = getelementptr i256, ptr %topics, i32 3
  %data = call ptr @touch(i64 %start, i64 %length)
  call void @swap_unless_null(ptr %topics, ptr %a)
  call void @swap_unless_null(ptr %second, ptr %b)
  call void @swap_unless_null(ptr %third, ptr %c)
  call void @swap_unless_null(ptr %fourth, ptr %d)
  %head = shl i32 %count, 5
  %back = sub i32 0, %head
  %place = getelementptr i8, ptr %data, i32 %back
  call void @llvm.memcpy.p0.p0.i32(ptr %saved, ptr %place, i32 %head, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr %place, ptr %topics, i32 %head, i1 false)
  %bytes = trunc i64 %length to i32
  %all = add i32 %bytes, %head
  call void @emit_log(ptr %place, i32 %all, i32 %count)
  call void @llvm.memcpy.p0.p0.i32(ptr %place, ptr %saved, i32 %head, i1 false)
  ret void
}

define internal i64 @evm.call(i64 %gas, ptr %to, ptr %value, i64 %start, i64 %length, i64 %out, i64 %room) #1 {
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @give_two(ptr %to, ptr %value)
  call void @storage_flush_cache(i32 1)
  %status = call i32 @call_contract(ptr @buffer.address, ptr %data, i32 %bytes, ptr @second, i64 %gas, ptr @unused)
  %result = call i64 @after_call(i32 %status, i64 %out, i64 %room)
  ret i64 %result
}

define internal i64 @evm.delegatecall(i64 %gas, ptr %to, i64 %start, i64 %length, i64 %out, i64 %room) #1 {
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  %address = call ptr @give_address(ptr %to)
  call void @storage_flush_cache(i32 1)
  %status = call i32 @delegate_call_contract(ptr %address, ptr %data, i32 %bytes, i64 %gas, ptr @unused)
  %result = call i64 @after_call(i32 %status, i64 %out, i64 %room)
  ret i64 %result
}

define internal i64 @evm.staticcall(i64 %gas, ptr %to, i64 %start, i64 %length, i64 %out, i64 %room) #1 {
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  %address = call ptr @give_address(ptr %to)
  call void @flush_if_dirty()
  %status = call i32 @static_call_contract(ptr %address, ptr %data, i32 %bytes, i64 %gas, ptr @unused)
  %result = call i64 @after_call(i32 %status, i64 %out, i64 %room)
  ret i64 %result
}

define internal void @evm.create(ptr %to, ptr %value, i64 %start, i64 %length) #1 {
  %code = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @swap(ptr @second, ptr %value)
  call void @storage_flush_cache(i32 1)
  call void @create1(ptr %code, i32 %bytes, ptr @second, ptr @buffer.address, ptr @unused)
  call void @take_address(ptr %to)
  ret void
}

define internal void @evm.create2(ptr %to, ptr %value, i64 %start, i64 %length, ptr %salt) #1 {
  %code = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @swap(ptr @second, ptr %value)
  call void @swap(ptr @third, ptr %salt)
  call void @storage_flush_cache(i32 1)
  call void @create2(ptr %code, i32 %bytes, ptr @second, ptr @third, ptr @buffer.address, ptr @unused)
  call void @take_address(ptr %to)
  ret void
}

define internal void @evm.balance(ptr %to, ptr %account) #1 {
  %address = call ptr @give_address(ptr %account)
  call void @account_balance(ptr %address, ptr %to)
  call void @swap(ptr %to, ptr %to)
  ret void
}

define internal void @evm.extcodehash(ptr %to, ptr %account) #1 {
  %address = call ptr @give_address(ptr %account)
  call void @account_codehash(ptr %address, ptr %to)
  call void @swap(ptr %to, ptr %to)
  ret void
}

define internal i32 @host.code_size(ptr %address) {
  %size = call i32 @account_code_size(ptr %address)
  ret i32 %size
}

define internal void @host.copy_code(ptr %address, ptr %to, i32 %offset, i32 %length) {
  call i32 @account_code(ptr %address, i32 %offset, i32 %length, ptr %to)
  ret void
}
