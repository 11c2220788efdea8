; What both hosts do alike with topics and with the code of other accounts.

define internal void @swap_unless_null(ptr %to, ptr %from) #1 {
  %is_null = icmp eq ptr %from, null
  br i1 %is_null, label %done, label %swap
swap:
  call void @swap(ptr %to, ptr %from)
  br label %done
done:
  ret void
}

define internal i64 @evm.extcodesize(ptr %account) #1 {
  %address = call ptr @give_address(ptr %account)
  %size = call i32 @host.code_size(ptr %address)
  %result = zext i32 %size to i64
  ret i64 %result
}

define internal void @evm.extcodecopy(ptr %account, i64 %to, i64 %offset, i64 %length) #1 {
  %target = call ptr @touch(i64 %to, i64 %length)
  %address = call ptr @give_address(ptr %account)
  %size = call i32 @host.code_size(ptr %address)
  %present = call i32 @clear(ptr %target, i64 %length, i32 %size, i64 %offset)
  %is_none = icmp eq i32 %present, 0
  %low = trunc i64 %offset to i32
  %from = select i1 %is_none, i32 0, i32 %low
  call void @host.copy_code(ptr %address, ptr %target, i32 %from, i32 %present)
  ret void
}
