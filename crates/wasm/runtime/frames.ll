; The slots of recursive functions. Room for the deepest recursion on the module's stack would be paid for by every
; call, so they lie in an area that starts empty and grows.
;
; The area ends where the calldata starts. When it is full, the calldata and the EVM's memory move up. That is safe
; because only routines hold addresses of those, and no routine calls a function of the program.

@frames.top = internal global ptr null

define internal ptr @push_frame(i32 %size) alwaysinline {
  %frame = load ptr, ptr @frames.top
  %top = getelementptr i8, ptr %frame, i32 %size
  store ptr %top, ptr @frames.top
  %end = load ptr, ptr @calldata
  %is_beyond = icmp ugt ptr %top, %end
  %has_slots = icmp ne i32 %size, 0
  %grows = and i1 %has_slots, %is_beyond
  br i1 %grows, label %grow, label %done
grow:
  call void @grow_frames(i32 %size)
  br label %done
done:
  ret ptr %frame
}

define internal void @pop_frame(ptr %frame) alwaysinline {
  store ptr %frame, ptr @frames.top
  ret void
}

; Makes room for a frame and for some more.
define internal void @grow_frames(i32 %size) noinline {
  %distance = add i32 %size, 4096
  %calldata = load ptr, ptr @calldata
  %calldata.size = load i32, ptr @calldata.size
  %memory.size = load i32, ptr @memory.size
  %before_memory = add i32 %calldata.size, 128
  %length = add i32 %before_memory, %memory.size
  %moved = getelementptr i8, ptr %calldata, i32 %distance
  %memory = getelementptr i8, ptr %moved, i32 %before_memory
  %end = getelementptr i8, ptr %moved, i32 %length
  call void @reserve(ptr %end)
  call void @llvm.memmove.p0.p0.i32(ptr %moved, ptr %calldata, i32 %length, i1 false)
  store ptr %moved, ptr @calldata
  store ptr %memory, ptr @memory
  ret void
}
