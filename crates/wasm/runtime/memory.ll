; The EVM's memory, and all that works on it alike on both hosts.
;
; After the stack and the data come the frames of recursive functions, the calldata, four words that a log may borrow,
; and the EVM's memory, which grows. Whatever would run out of gas on the EVM halts.

@__heap_base = external global i8
@calldata = internal global ptr null
@calldata.size = internal global i32 0
@memory = internal global ptr null
@memory.size = internal global i32 0

; Makes linear memory reach an address.
define internal void @reserve(ptr %end) #1 {
  %address = ptrtoint ptr %end to i32
  %last = lshr i32 %address, 16
  %pages = call i32 @llvm.wasm.memory.size.i32(i32 0)
  %suffices = icmp ult i32 %last, %pages
  br i1 %suffices, label %done, label %grow
grow:
  %beyond = sub i32 %last, %pages
  %more = add i32 %beyond, 1
  call void @host.grow()
  %before = call i32 @llvm.wasm.memory.grow.i32(i32 0, i32 %more)
  %fails = icmp slt i32 %before, 0
  call void @trap_if(i1 %fails)
  br label %done
done:
  ret void
}

define internal void @trap_if(i1 %condition) alwaysinline {
  br i1 %condition, label %trap, label %done
trap:
  call void @host.halt()
  unreachable
done:
  ret void
}

; Gives the place for the calldata.
define internal ptr @start(ptr %free, i32 %size) {
  store ptr %free, ptr @frames.top
  store ptr %free, ptr @calldata
  store i32 %size, ptr @calldata.size
  %taken = add i32 %size, 128
  %memory = getelementptr i8, ptr %free, i32 %taken
  store ptr %memory, ptr @memory
  call void @reserve(ptr %memory)
  ret ptr %free
}

; Where a range of the EVM's memory lies. An empty one may start anywhere.
define internal ptr @touch(i64 %start, i64 %length) #2 {
  %memory = load ptr, ptr @memory
  %is_empty = icmp eq i64 %length, 0
  br i1 %is_empty, label %empty, label %check
empty:
  ret ptr %memory
check:
  %both = or i64 %start, %length
  %is_far = icmp ugt i64 %both, 268435455
  call void @trap_if(i1 %is_far)
  %offset = trunc i64 %start to i32
  %bytes = trunc i64 %length to i32
  %end = add i32 %offset, %bytes
  %size = load i32, ptr @memory.size
  %grows = icmp ugt i32 %end, %size
  br i1 %grows, label %grow, label %done
grow:
  %padded = add i32 %end, 31
  %rounded = and i32 %padded, -32
  store i32 %rounded, ptr @memory.size
  %limit = getelementptr i8, ptr %memory, i32 %rounded
  call void @reserve(ptr %limit)
  br label %done
done:
  %place = getelementptr i8, ptr %memory, i32 %offset
  ret ptr %place
}

; A loop seldom makes memory grow. The length is a small constant here.
define internal ptr @hot.touch(i64 %start, i64 %length) alwaysinline {
  %size = call i64 @evm.msize()
  %end = add i64 %start, %length
  %starts_within = icmp ult i64 %start, %size
  %ends_within = icmp ule i64 %end, %size
  %is_within = and i1 %starts_within, %ends_within
  br i1 %is_within, label %done, label %grow
grow:
  call void @expand(i64 %start, i64 %length)
  br label %done
done:
  %memory = load ptr, ptr @memory
  %offset = trunc i64 %start to i32
  %place = getelementptr i8, ptr %memory, i32 %offset
  ret ptr %place
}

define internal void @expand(i64 %start, i64 %length) #1 {
  call ptr @touch(i64 %start, i64 %length)
  ret void
}

define internal i64 @evm.msize() {
  %size = load i32, ptr @memory.size
  %result = zext i32 %size to i64
  ret i64 %result
}

define internal void @evm.mload(ptr %to, i64 %address) #2 {
  %place = call ptr @touch(i64 %address, i64 32)
  call void @swap(ptr %to, ptr %place)
  ret void
}

define internal void @evm.mstore(i64 %address, ptr %value) #2 {
  %place = call ptr @touch(i64 %address, i64 32)
  call void @swap(ptr %place, ptr %value)
  ret void
}

; MSTORE of a narrow value.
define internal void @store_narrow(i64 %address, i64 %value) #2 {
  %place = call ptr @touch(i64 %address, i64 32)
  store i192 0, ptr %place, align 1
  %last = getelementptr i8, ptr %place, i32 24
  %swapped = call i64 @llvm.bswap.i64(i64 %value)
  store i64 %swapped, ptr %last, align 1
  ret void
}

define internal void @evm.mstore8(i64 %address, i64 %value) #2 {
  %place = call ptr @touch(i64 %address, i64 1)
  %byte = trunc i64 %value to i8
  store i8 %byte, ptr %place
  ret void
}

define internal void @evm.mcopy(i64 %to, i64 %from, i64 %length) #1 {
  %source = call ptr @touch(i64 %from, i64 %length)
  %target = call ptr @touch(i64 %to, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @llvm.memmove.p0.p0.i32(ptr %target, ptr %source, i32 %bytes, i1 false)
  ret void
}

; Clears a target, and gives how many of its bytes lie within a source of this size from an offset on.
define internal i32 @clear(ptr %target, i64 %length, i32 %size, i64 %offset) #1 {
  %bytes = trunc i64 %length to i32
  call void @llvm.memset.p0.i32(ptr %target, i8 0, i32 %bytes, i1 false)
  %all = zext i32 %size to i64
  %left = call i64 @llvm.usub.sat.i64(i64 %all, i64 %offset)
  %present = call i64 @llvm.umin.i64(i64 %left, i64 %length)
  %result = trunc i64 %present to i32
  ret i32 %result
}

define internal void @copy_padded(ptr %target, i64 %length, ptr %source, i32 %size, i64 %offset) #1 {
  %present = call i32 @clear(ptr %target, i64 %length, i32 %size, i64 %offset)
  %is_none = icmp eq i32 %present, 0
  %skipped = select i1 %is_none, i64 0, i64 %offset
  %from = getelementptr i8, ptr %source, i64 %skipped
  call void @llvm.memmove.p0.p0.i32(ptr %target, ptr %from, i32 %present, i1 false)
  ret void
}

define internal i64 @evm.calldatasize() {
  %size = load i32, ptr @calldata.size
  %result = zext i32 %size to i64
  ret i64 %result
}

; The four words after the calldata are zero but while a log is made.
define internal void @evm.calldataload(ptr %to, i64 %offset) #2 {
  %size = call i64 @evm.calldatasize()
  %within = call i64 @llvm.umin.i64(i64 %offset, i64 %size)
  %calldata = load ptr, ptr @calldata
  %place = getelementptr i8, ptr %calldata, i64 %within
  call void @swap(ptr %to, ptr %place)
  ret void
}

define internal void @evm.calldatacopy(i64 %to, i64 %offset, i64 %length) #1 {
  %target = call ptr @touch(i64 %to, i64 %length)
  %calldata = load ptr, ptr @calldata
  %size = load i32, ptr @calldata.size
  call void @copy_padded(ptr %target, i64 %length, ptr %calldata, i32 %size, i64 %offset)
  ret void
}

; The code that a module sees as its own is the data that it embeds, and then a deployer's arguments.
define internal i64 @evm.codesize() {
  %size = load i32, ptr @code.size
  %result = zext i32 %size to i64
  ret i64 %result
}

; The data of `code` variables, if there is any, seems to lie at a far offset of the code.
define internal void @evm.codecopy(i64 %to, i64 %offset, i64 %length) #1 {
  %target = call ptr @touch(i64 %to, i64 %length)
  %data.size = load i32, ptr @code_data.size
  %data.offset = load i64, ptr @code_data.offset
  %has_data = icmp ne i32 %data.size, 0
  %is_far = icmp uge i64 %offset, %data.offset
  %is_data = and i1 %has_data, %is_far
  br i1 %is_data, label %variable, label %embedded
variable:
  %data = load ptr, ptr @code_data
  %within = sub i64 %offset, %data.offset
  call void @copy_padded(ptr %target, i64 %length, ptr %data, i32 %data.size, i64 %within)
  ret void
embedded:
  %code = load ptr, ptr @code
  %size = load i32, ptr @code.size
  call void @copy_padded(ptr %target, i64 %length, ptr %code, i32 %size, i64 %offset)
  ret void
}

; The constructor has written the words of the immutables into a data segment of the module.
define internal void @load_immutable(ptr %to, i32 %index) alwaysinline {
  %immutables = load ptr, ptr @immutables
  %place = getelementptr i256, ptr %immutables, i32 %index
  call void @swap(ptr %to, ptr %place)
  ret void
}

define internal i64 @evm.returndatasize() {
  %size = call i32 @host.returned_size()
  %result = zext i32 %size to i64
  ret i64 %result
}

define internal void @evm.returndatacopy(i64 %to, i64 %offset, i64 %length) #1 {
  %end = call i64 @llvm.uadd.sat.i64(i64 %offset, i64 %length)
  %size = call i64 @evm.returndatasize()
  %is_beyond = icmp ugt i64 %end, %size
  call void @trap_if(i1 %is_beyond)
  %target = call ptr @touch(i64 %to, i64 %length)
  %from = trunc i64 %offset to i32
  %bytes = trunc i64 %length to i32
  call void @host.copy_returned(ptr %target, i32 %from, i32 %bytes)
  ret void
}

; Ends a call that has this status, which is zero for success on both hosts.
define internal i64 @after_call(i32 %status, i64 %to, i64 %length) #1 {
  %size = call i64 @evm.returndatasize()
  %taken = call i64 @llvm.umin.i64(i64 %size, i64 %length)
  call ptr @touch(i64 %to, i64 %length)
  call void @evm.returndatacopy(i64 %to, i64 0, i64 %taken)
  %succeeded = icmp eq i32 %status, 0
  %result = zext i1 %succeeded to i64
  ret i64 %result
}

; A buffer in which the host writes or reads a word, most significant byte first.
@buffer = internal global i256 0, align 8
@buffer.address = internal alias i8, getelementptr (i8, ptr @buffer, i32 12)

; Gives the 20 bytes of an address.
define internal ptr @give_address(ptr %word) #1 {
  call void @swap(ptr @buffer, ptr %word)
  ret ptr @buffer.address
}

; Of the 20 bytes that the host has written.
define internal void @take_address(ptr %to) #1 {
  store i96 0, ptr @buffer
  call void @swap(ptr %to, ptr @buffer)
  ret void
}

define internal void @evm.selfbalance(ptr %to) {
  call void @evm.address(ptr %to)
  call void @evm.balance(ptr %to, ptr %to)
  ret void
}

define internal void @evm.return(i64 %start, i64 %length) noreturn #1 {
  %place = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @host.succeed(ptr %place, i32 %bytes)
  unreachable
}

define internal void @evm.revert(i64 %start, i64 %length) noreturn #1 {
  %place = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @host.fail(ptr %place, i32 %bytes)
  unreachable
}

define internal void @evm.stop() noreturn #1 {
  call void @evm.return(i64 0, i64 0)
  unreachable
}

define internal void @evm.invalid() noreturn {
  call void @host.halt()
  unreachable
}

define internal void @fail.empty() noreturn #1 {
  call void @evm.revert(i64 0, i64 0)
  unreachable
}

define internal void @fail.panic(i64 %code) noreturn #1 {
  call void @store_narrow(i64 0, i64 u0x4e487b71)
  call void @store_narrow(i64 32, i64 %code)
  call void @evm.revert(i64 28, i64 36)
  unreachable
}

define internal void @fail.bubble() noreturn #1 {
  %size = call i64 @evm.returndatasize()
  call void @evm.returndatacopy(i64 0, i64 0, i64 %size)
  call void @evm.revert(i64 0, i64 %size)
  unreachable
}
