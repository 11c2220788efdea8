; Ewasm. Amounts are 16 bytes with the least significant first. Addresses, slots and topics are strings of bytes.

import i32 @getCallDataSize()
import void @callDataCopy(ptr, i32, i32)
import void @finish(ptr, i32)
import void @revert(ptr, i32)
import void @storageLoad(ptr, ptr)
import void @storageStore(ptr, ptr)
import i32 @call(i64, ptr, ptr, ptr, i32)
import i32 @callCode(i64, ptr, ptr, ptr, i32)
import i32 @callDelegate(i64, ptr, ptr, i32)
import i32 @callStatic(i64, ptr, ptr, i32)
import i32 @getReturnDataSize()
import void @returnDataCopy(ptr, i32, i32)
import i32 @create(ptr, ptr, i32, ptr)
import void @selfDestruct(ptr)
import void @eei.log(ptr, i32, i32, ptr, ptr, ptr, ptr)
import void @getAddress(ptr)
import void @getCaller(ptr)
import void @getCallValue(ptr)
import void @getTxOrigin(ptr)
import void @getTxGasPrice(ptr)
import void @getBlockCoinbase(ptr)
import void @getBlockDifficulty(ptr)
import i64 @getGasLeft()
import i64 @getBlockNumber()
import i64 @getBlockTimestamp()
import i64 @getBlockGasLimit()
import void @getExternalBalance(ptr, ptr)
import i32 @getExternalCodeSize(ptr)
import void @externalCodeCopy(ptr, ptr, i32, i32)
import i32 @getCodeSize()
import void @codeCopy(ptr, i32, i32)
import i32 @getBlockHash(i64, ptr)

@second = internal global i256 0, align 8

define void @run() {
  %is_deployer = load i1, ptr @is_deployer
  br i1 %is_deployer, label %deployer, label %begin
deployer:
  %past_code = call ptr @read_arguments()
  br label %begin
begin:
  %free = phi ptr [ @__heap_base, %0 ], [ %past_code, %deployer ]
  %size = call i32 @getCallDataSize()
  %place = call ptr @start(ptr %free, i32 %size)
  call void @callDataCopy(ptr %place, i32 0, i32 %size)
  call void @entry()
  unreachable
}

; A deployer ends with the custom section `args`, its only one: a zero, a size in five bytes, the name, and the
; arguments. Gives that section, or null.
define internal ptr @find_arguments(ptr %module, i32 %length) #1 {
  br label %section
section:
  %at = phi i32 [ 8, %0 ], [ %next, %sized ]
  %left = call i32 @llvm.usub.sat.i32(i32 %length, i32 %at)
  %has_room = icmp ugt i32 %left, 10
  br i1 %has_room, label %look, label %none
look:
  %place = getelementptr i8, ptr %module, i32 %at
  %id = load i8, ptr %place
  %is_custom = icmp eq i8 %id, 0
  br i1 %is_custom, label %custom, label %digit
digit:
  %index = phi i32 [ 0, %look ], [ %count, %digit ]
  %so_far = phi i32 [ 0, %look ], [ %size, %digit ]
  %count = add i32 %index, 1
  %byte.place = getelementptr i8, ptr %place, i32 %count
  %byte = load i8, ptr %byte.place
  %wide = zext i8 %byte to i32
  %bits = and i32 %wide, 127
  %shift = mul i32 %index, 7
  %placed = shl i32 %bits, %shift
  %size = or i32 %so_far, %placed
  %is_marked = icmp slt i8 %byte, 0
  %is_short = icmp ult i32 %count, 4
  %goes_on = and i1 %is_marked, %is_short
  br i1 %goes_on, label %digit, label %sized
sized:
  %header = add i32 %count, 1
  %whole = add i32 %header, %size
  %next = add i32 %at, %whole
  br label %section
custom:
  %name.place = getelementptr i8, ptr %place, i32 7
  %name = load i32, ptr %name.place, align 1
  %is_named = icmp eq i32 %name, u0x73677261
  %found = select i1 %is_named, ptr %place, ptr null
  ret ptr %found
none:
  ret ptr null
}

; Puts the arguments after a copy of the embedded data, and gives an aligned address from which all is still zero.
define internal ptr @read_arguments() {
  %data = load ptr, ptr @code
  %data.size = load i32, ptr @code.size
  %module = getelementptr i8, ptr @__heap_base, i32 %data.size
  %module.size = call i32 @getCodeSize()
  %end = getelementptr i8, ptr %module, i32 %module.size
  call void @reserve(ptr %end)
  call void @codeCopy(ptr %module, i32 0, i32 %module.size)
  %section = call ptr @find_arguments(ptr %module, i32 %module.size)
  %arguments = getelementptr i8, ptr %section, i32 11
  %from = ptrtoint ptr %arguments to i32
  %to = ptrtoint ptr %end to i32
  %length = sub i32 %to, %from
  call void @llvm.memmove.p0.p0.i32(ptr %module, ptr %arguments, i32 %length, i1 false)
  call void @llvm.memmove.p0.p0.i32(ptr @__heap_base, ptr %data, i32 %data.size, i1 false)
  %size = add i32 %data.size, %length
  store ptr @__heap_base, ptr @code
  store i32 %size, ptr @code.size
  %padded = getelementptr i8, ptr %end, i32 7
  %aligned = call ptr @llvm.ptrmask.p0.i32(ptr %padded, i32 -8)
  ret ptr %aligned
}

define internal void @host.grow() {
  ret void
}

define internal void @host.halt() noreturn alwaysinline {
  call void @llvm.trap()
  unreachable
}

define internal void @host.succeed(ptr %data, i32 %length) {
  call void @finish(ptr %data, i32 %length)
  unreachable
}

define internal void @host.fail(ptr %data, i32 %length) {
  call void @revert(ptr %data, i32 %length)
  unreachable
}

define internal i32 @host.returned_size() {
  %size = call i32 @getReturnDataSize()
  ret i32 %size
}

define internal void @host.copy_returned(ptr %to, i32 %offset, i32 %length) {
  call void @returnDataCopy(ptr %to, i32 %offset, i32 %length)
  ret void
}

define internal i32 @host.code_size(ptr %address) {
  %size = call i32 @getExternalCodeSize(ptr %address)
  ret i32 %size
}

define internal void @host.copy_code(ptr %address, ptr %to, i32 %offset, i32 %length) {
  call void @externalCodeCopy(ptr %address, ptr %to, i32 %offset, i32 %length)
  ret void
}

define internal void @evm.sload(ptr %to, ptr %slot) #1 {
  call void @swap(ptr @buffer, ptr %slot)
  call void @storageLoad(ptr @buffer, ptr %to)
  call void @swap(ptr %to, ptr %to)
  ret void
}

define internal void @evm.sstore(ptr %slot, ptr %value) #1 {
  call void @swap(ptr @buffer, ptr %slot)
  call void @swap(ptr @second, ptr %value)
  call void @storageStore(ptr @buffer, ptr @second)
  ret void
}

define internal void @log(i64 %start, i64 %length, i32 %count, ptr %a, ptr %b, ptr %c, ptr %d) #1 {
  %first = alloca [4 x i256], align 8
  %second = getelementptr i256, ptr %first, i32 1
  %third = getelementptr i256, ptr %first, i32 2
  %fourth = getelementptr i256, ptr %first, i32 3
  %data = call ptr @touch(i64 %start, i64 %length)
  call void @swap_unless_null(ptr %first, ptr %a)
  call void @swap_unless_null(ptr %second, ptr %b)
  call void @swap_unless_null(ptr %third, ptr %c)
  call void @swap_unless_null(ptr %fourth, ptr %d)
  %bytes = trunc i64 %length to i32
  call void @eei.log(ptr %data, i32 %bytes, i32 %count, ptr %first, ptr %second, ptr %third, ptr %fourth)
  ret void
}

@largest = internal constant i128 -1

; No account owns as much as the largest amount, so that stands for any larger.
define internal ptr @give_amount(ptr %word) {
  %upper = getelementptr i8, ptr %word, i32 16
  %high = load i128, ptr %upper, align 8
  %fits = icmp eq i128 %high, 0
  %amount = select i1 %fits, ptr %word, ptr @largest
  ret ptr %amount
}

; The host takes gas as a signed number.
define internal i64 @give_gas(i64 %gas) {
  %result = call i64 @llvm.umin.i64(i64 %gas, i64 9223372036854775807)
  ret i64 %result
}

define internal i64 @evm.call(i64 %gas, ptr %to, ptr %value, i64 %start, i64 %length, i64 %out, i64 %room) #1 {
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  %limit = call i64 @give_gas(i64 %gas)
  %address = call ptr @give_address(ptr %to)
  %amount = call ptr @give_amount(ptr %value)
  %status = call i32 @call(i64 %limit, ptr %address, ptr %amount, ptr %data, i32 %bytes)
  %result = call i64 @after_call(i32 %status, i64 %out, i64 %room)
  ret i64 %result
}

define internal i64 @evm.callcode(i64 %gas, ptr %to, ptr %value, i64 %start, i64 %length, i64 %out, i64 %room) #1 {
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  %limit = call i64 @give_gas(i64 %gas)
  %address = call ptr @give_address(ptr %to)
  %amount = call ptr @give_amount(ptr %value)
  %status = call i32 @callCode(i64 %limit, ptr %address, ptr %amount, ptr %data, i32 %bytes)
  %result = call i64 @after_call(i32 %status, i64 %out, i64 %room)
  ret i64 %result
}

define internal i64 @evm.delegatecall(i64 %gas, ptr %to, i64 %start, i64 %length, i64 %out, i64 %room) #1 {
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  %limit = call i64 @give_gas(i64 %gas)
  %address = call ptr @give_address(ptr %to)
  %status = call i32 @callDelegate(i64 %limit, ptr %address, ptr %data, i32 %bytes)
  %result = call i64 @after_call(i32 %status, i64 %out, i64 %room)
  ret i64 %result
}

define internal i64 @evm.staticcall(i64 %gas, ptr %to, i64 %start, i64 %length, i64 %out, i64 %room) #1 {
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  %limit = call i64 @give_gas(i64 %gas)
  %address = call ptr @give_address(ptr %to)
  %status = call i32 @callStatic(i64 %limit, ptr %address, ptr %data, i32 %bytes)
  %result = call i64 @after_call(i32 %status, i64 %out, i64 %room)
  ret i64 %result
}

; Arguments have been put after a deployer. While it is sent, the size of its last section covers them.
define internal void @evm.create(ptr %to, ptr %value, i64 %start, i64 %length) #1 {
  %code = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  %found = call ptr @find_arguments(ptr %code, i32 %bytes)
  %magic = load i32, ptr %code, align 1
  %is_module = icmp eq i32 %magic, u0x6d736100
  %has_section = icmp ne ptr %found, null
  %is_deployer = and i1 %is_module, %has_section
  %section = select i1 %is_deployer, ptr %found, ptr @second
  %field = getelementptr i8, ptr %section, i32 1
  %saved = load i32, ptr %field, align 1
  %end = getelementptr i8, ptr %code, i32 %bytes
  %end.address = ptrtoint ptr %end to i32
  %field.address = ptrtoint ptr %field to i32
  %with_field = sub i32 %end.address, %field.address
  %size = sub i32 %with_field, 5
  ; Each step doubles the bits above a digit, which moves them up by one.
  %above7 = and i32 %size, -128
  %spread1 = add i32 %size, %above7
  %above15 = and i32 %spread1, -32768
  %spread2 = add i32 %spread1, %above15
  %above23 = and i32 %spread2, -8388608
  %spread3 = add i32 %spread2, %above23
  %digits = or i32 %spread3, u0x80808080
  store i32 %digits, ptr %field, align 1
  %amount = call ptr @give_amount(ptr %value)
  %status = call i32 @create(ptr %amount, ptr %code, i32 %bytes, ptr @buffer.address)
  store i32 %saved, ptr %field, align 1
  call void @take_address(ptr %to)
  %succeeded = icmp eq i32 %status, 0
  %result = select i1 %succeeded, ptr %to, ptr @zero
  call void @copy(ptr %to, ptr %result)
  ret void
}

define internal void @evm.selfdestruct(ptr %heir) noreturn {
  %address = call ptr @give_address(ptr %heir)
  call void @selfDestruct(ptr %address)
  unreachable
}

define internal void @evm.balance(ptr %to, ptr %account) #1 {
  %address = call ptr @give_address(ptr %account)
  call void @widen(ptr %to, i64 0)
  call void @getExternalBalance(ptr %address, ptr %to)
  ret void
}

define internal void @evm.blockhash(ptr %to, i64 %number) #1 {
  %signed = call i64 @give_gas(i64 %number)
  call void @widen(ptr %to, i64 0)
  call i32 @getBlockHash(i64 %signed, ptr %to)
  call void @swap(ptr %to, ptr %to)
  ret void
}
