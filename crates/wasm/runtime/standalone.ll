; What Stylus has built in, and Ewasm lacks: division, powers, Keccak, and instructions that move memory.

; Divides `high × 2^256 + low` by a larger word than `high`, in digits of 32 bits. The divisor is shifted until its top
; bit is set. A digit that is guessed from one more than its top digit is then at most three too small.
define internal void @divide(ptr %quotient, ptr %remainder, ptr %high, ptr %low, ptr %divisor) #1 {
  %digits = alloca i256, align 8
  %shift = call i64 @evm.clz(ptr %divisor)
  %back = sub i64 256, %shift
  call void @evm.shl(ptr %digits, i64 %shift, ptr %divisor)
  %top.place = getelementptr i32, ptr %digits, i32 7
  %top = load i32, ptr %top.place
  %top.wide = zext i32 %top to i64
  %above = add i64 %top.wide, 1
  %normal = load i256, ptr %digits, align 8
  %by = zext i256 %normal to i320
  call void @evm.shr(ptr %digits, i64 %back, ptr %low)
  call void @evm.shl(ptr %remainder, i64 %shift, ptr %high)
  call void @evm.or(ptr %remainder, ptr %remainder, ptr %digits)
  call void @evm.shl(ptr %digits, i64 %shift, ptr %low)
  %first = load i256, ptr %remainder, align 8
  %start = zext i256 %first to i320
  br label %digit
digit:
  %index = phi i32 [ 7, %0 ], [ %next, %found ]
  %before = phi i320 [ %start, %0 ], [ %rest, %found ]
  %place = getelementptr i32, ptr %digits, i32 %index
  %taken = load i32, ptr %place
  %taken.wide = zext i32 %taken to i320
  %raised = shl i320 %before, 32
  %part = or i320 %raised, %taken.wide
  %leading = lshr i320 %part, 224
  %head = trunc i320 %leading to i64
  %guess = udiv i64 %head, %above
  %is_none = icmp eq i64 %guess, 0
  br i1 %is_none, label %check, label %multiply
multiply:
  %guess.wide = zext i64 %guess to i320
  %product = mul i320 %by, %guess.wide
  %lessened = sub i320 %part, %product
  br label %check
check:
  %rest = phi i320 [ %part, %digit ], [ %lessened, %multiply ], [ %less, %again ]
  %value = phi i64 [ 0, %digit ], [ %guess, %multiply ], [ %more, %again ]
  %is_done = icmp ult i320 %rest, %by
  br i1 %is_done, label %found, label %again
again:
  %less = sub i320 %rest, %by
  %more = add i64 %value, 1
  br label %check
found:
  %narrow = trunc i64 %value to i32
  store i32 %narrow, ptr %place
  %next = sub i32 %index, 1
  %is_last = icmp eq i32 %index, 0
  br i1 %is_last, label %done, label %digit
done:
  %left = trunc i320 %rest to i256
  store i256 %left, ptr %remainder, align 8
  call void @evm.shr(ptr %remainder, i64 %shift, ptr %remainder)
  call void @copy(ptr %quotient, ptr %digits)
  ret void
}

@one = internal constant i256 1, align 8

; Gives the quotient or else the remainder. For a divisor of zero, both are zero.
define internal void @divide_or_zero(ptr %to, i1 %wants_quotient, ptr %high, ptr %low, ptr %divisor) #1 {
  %quotient = alloca i256, align 8
  %remainder = alloca i256, align 8
  %flag = call i64 @evm.iszero(ptr %divisor)
  %is_zero = icmp ne i64 %flag, 0
  %upper = select i1 %is_zero, ptr @zero, ptr %high
  %lower = select i1 %is_zero, ptr @zero, ptr %low
  %by = select i1 %is_zero, ptr @one, ptr %divisor
  call void @divide(ptr %quotient, ptr %remainder, ptr %upper, ptr %lower, ptr %by)
  %result = select i1 %wants_quotient, ptr %quotient, ptr %remainder
  call void @copy(ptr %to, ptr %result)
  ret void
}

define internal void @evm.div(ptr %to, ptr %a, ptr %b) #1 {
  call void @divide_or_zero(ptr %to, i1 true, ptr @zero, ptr %a, ptr %b)
  ret void
}

define internal void @evm.mod(ptr %to, ptr %a, ptr %b) #1 {
  call void @divide_or_zero(ptr %to, i1 false, ptr @zero, ptr %a, ptr %b)
  ret void
}

; The remainder of two words in a row, which are used up.
define internal void @reduce(ptr %to, ptr %low, ptr %modulus) #1 {
  %high = getelementptr i256, ptr %low, i32 1
  call void @evm.mod(ptr %high, ptr %high, ptr %modulus)
  call void @divide_or_zero(ptr %to, i1 false, ptr %high, ptr %low, ptr %modulus)
  ret void
}

define internal void @evm.addmod(ptr %to, ptr %a, ptr %b, ptr %modulus) #1 {
  %sum = alloca i512, align 8
  call void @evm.add(ptr %sum, ptr %a, ptr %b)
  %carry = call i64 @evm.lt(ptr %sum, ptr %a)
  %high = getelementptr i256, ptr %sum, i32 1
  call void @widen(ptr %high, i64 %carry)
  call void @reduce(ptr %to, ptr %sum, ptr %modulus)
  ret void
}

define internal void @evm.mulmod(ptr %to, ptr %a, ptr %b, ptr %modulus) #1 {
  %place = alloca i512, align 8
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %x.wide = zext i256 %x to i512
  %y.wide = zext i256 %y to i512
  %product = mul i512 %x.wide, %y.wide
  store i512 %product, ptr %place, align 8
  call void @reduce(ptr %to, ptr %place, ptr %modulus)
  ret void
}

; Squares and multiplies, from the exponent's highest bit.
define internal void @evm.exp(ptr %to, ptr %base, ptr %exponent) #1 {
  %power = alloca i256, align 8
  call void @widen(ptr %power, i64 1)
  %first = call i64 @evm.clz(ptr %exponent)
  br label %test
test:
  %index = phi i64 [ %first, %0 ], [ %next, %square ], [ %next, %multiply ]
  %is_done = icmp eq i64 %index, 256
  br i1 %is_done, label %done, label %square
square:
  call void @evm.mul(ptr %power, ptr %power, ptr %power)
  %byte.index = lshr i64 %index, 3
  %byte = call i64 @evm.byte(i64 %byte.index, ptr %exponent)
  %bit.index = and i64 %index, 7
  %mask = lshr i64 128, %bit.index
  %bit = and i64 %byte, %mask
  %is_set = icmp ne i64 %bit, 0
  %next = add i64 %index, 1
  br i1 %is_set, label %multiply, label %test
multiply:
  call void @evm.mul(ptr %power, ptr %power, ptr %base)
  br label %test
done:
  call void @copy(ptr %to, ptr %power)
  ret void
}

; Absorbs 136 bytes at a time.
define internal void @evm.keccak256(ptr %to, i64 %start, i64 %length) #1 {
  %state = alloca [25 x i64], align 8
  %data = call ptr @touch(i64 %start, i64 %length)
  %bytes = trunc i64 %length to i32
  call void @llvm.memset.p0.i32(ptr %state, i8 0, i32 200, i1 false)
  br label %test
test:
  %index = phi i32 [ 0, %0 ], [ %next, %absorb ], [ %next, %full ]
  %filled = phi i32 [ 0, %0 ], [ %more, %absorb ], [ 0, %full ]
  %lane = getelementptr i8, ptr %state, i32 %filled
  %is_done = icmp eq i32 %index, %bytes
  br i1 %is_done, label %pad, label %absorb
absorb:
  %place = getelementptr i8, ptr %data, i32 %index
  %byte = load i8, ptr %place
  call void @flip(ptr %lane, i8 %byte)
  %next = add i32 %index, 1
  %more = add i32 %filled, 1
  %is_full = icmp eq i32 %more, 136
  br i1 %is_full, label %full, label %test
full:
  call void @permute(ptr %state)
  br label %test
pad:
  call void @flip(ptr %lane, i8 1)
  %last = getelementptr i8, ptr %state, i32 135
  call void @flip(ptr %last, i8 128)
  call void @permute(ptr %state)
  call void @swap(ptr %to, ptr %state)
  ret void
}

define internal void @flip(ptr %place, i8 %bits) alwaysinline {
  %old = load i8, ptr %place
  %new = xor i8 %old, %bits
  store i8 %new, ptr %place
  ret void
}

; LLVM calls these three after the optimizer has run, so they are not internal.
define hidden ptr @memset(ptr %to, i32 %value, i32 %length) #1 {
  %byte = trunc i32 %value to i8
  br label %test
test:
  %index = phi i32 [ 0, %0 ], [ %next, %set ]
  %is_done = icmp eq i32 %index, %length
  br i1 %is_done, label %done, label %set
set:
  %place = getelementptr i8, ptr %to, i32 %index
  store volatile i8 %byte, ptr %place
  %next = add i32 %index, 1
  br label %test
done:
  ret ptr %to
}

define hidden ptr @memmove(ptr %to, ptr %from, i32 %length) #1 {
  %goes_up = icmp ult ptr %to, %from
  %last = sub i32 %length, 1
  %first = select i1 %goes_up, i32 0, i32 %last
  %end = select i1 %goes_up, i32 %length, i32 -1
  %step = select i1 %goes_up, i32 1, i32 -1
  br label %test
test:
  %index = phi i32 [ %first, %0 ], [ %next, %move ]
  %is_done = icmp eq i32 %index, %end
  br i1 %is_done, label %done, label %move
move:
  %source = getelementptr i8, ptr %from, i32 %index
  %target = getelementptr i8, ptr %to, i32 %index
  %byte = load i8, ptr %source
  store volatile i8 %byte, ptr %target
  %next = add i32 %index, %step
  br label %test
done:
  ret ptr %to
}

@memcpy = hidden alias ptr (ptr, ptr, i32), ptr @memmove
