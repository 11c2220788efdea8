; Arithmetic on words. A word lies in memory, least significant byte first, and is passed by its address. The place of
; a result comes first, and may be that of an operand. An i64 operand stands for any larger word by its largest value.

define internal void @widen(ptr %to, i64 %value) #2 {
  %word = zext i64 %value to i256
  store i256 %word, ptr %to, align 8
  ret void
}

define internal i64 @saturate(ptr %a) #2 {
  %word = load i256, ptr %a, align 8
  %high = lshr i256 %word, 64
  %fits = icmp eq i256 %high, 0
  %low = trunc i256 %word to i64
  %result = select i1 %fits, i64 %low, i64 -1
  ret i64 %result
}

define internal void @copy(ptr %to, ptr %from) #2 {
  %word = load i256, ptr %from, align 1
  store i256 %word, ptr %to, align 1
  ret void
}

; Between this order of bytes and the EVM's.
define internal void @swap(ptr %to, ptr %from) #2 {
  %word = load i256, ptr %from, align 1
  %swapped = call i256 @llvm.bswap.i256(i256 %word)
  store i256 %swapped, ptr %to, align 1
  ret void
}

define internal i64 @evm.iszero(ptr %a) #2 {
  %x = load i256, ptr %a, align 8
  %holds = icmp eq i256 %x, 0
  %result = zext i1 %holds to i64
  ret i64 %result
}

define internal i64 @evm.eq(ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %holds = icmp eq i256 %x, %y
  %result = zext i1 %holds to i64
  ret i64 %result
}

define internal i64 @evm.lt(ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %holds = icmp ult i256 %x, %y
  %result = zext i1 %holds to i64
  ret i64 %result
}

define internal i64 @sign(ptr %a) alwaysinline {
  %last = getelementptr i8, ptr %a, i32 24
  %limb = load i64, ptr %last
  %sign = lshr i64 %limb, 63
  ret i64 %sign
}

define internal i64 @evm.slt(ptr %a, ptr %b) #2 {
  %below = call i64 @evm.lt(ptr %a, ptr %b)
  %x = call i64 @sign(ptr %a)
  %y = call i64 @sign(ptr %b)
  %apart = xor i64 %x, %y
  %result = xor i64 %below, %apart
  ret i64 %result
}

define internal void @evm.and(ptr %to, ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %result = and i256 %x, %y
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.or(ptr %to, ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %result = or i256 %x, %y
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.xor(ptr %to, ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %result = xor i256 %x, %y
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.not(ptr %to, ptr %a) #2 {
  %x = load i256, ptr %a, align 8
  %result = xor i256 %x, -1
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.add(ptr %to, ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %result = add i256 %x, %y
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.sub(ptr %to, ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %result = sub i256 %x, %y
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.mul(ptr %to, ptr %a, ptr %b) #2 {
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %result = mul i256 %x, %y
  store i256 %result, ptr %to, align 8
  ret void
}

@zero = internal constant i256 0, align 8

; LLVM leaves a shift by the width or more undefined.
define internal void @evm.shl(ptr %to, i64 %by, ptr %a) #2 {
  %fits = icmp ult i64 %by, 256
  %from = select i1 %fits, ptr %a, ptr @zero
  %x = load i256, ptr %from, align 8
  %bits = and i64 %by, 255
  %amount = zext i64 %bits to i256
  %result = shl i256 %x, %amount
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.shr(ptr %to, i64 %by, ptr %a) #2 {
  %fits = icmp ult i64 %by, 256
  %from = select i1 %fits, ptr %a, ptr @zero
  %x = load i256, ptr %from, align 8
  %bits = and i64 %by, 255
  %amount = zext i64 %bits to i256
  %result = lshr i256 %x, %amount
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.sar(ptr %to, i64 %by, ptr %a) #2 {
  %x = load i256, ptr %a, align 8
  %bits = call i64 @llvm.umin.i64(i64 %by, i64 255)
  %amount = zext i64 %bits to i256
  %result = ashr i256 %x, %amount
  store i256 %result, ptr %to, align 8
  ret void
}

define internal void @evm.signextend(ptr %to, i64 %byte, ptr %a) #2 {
  %last = call i64 @llvm.umin.i64(i64 %byte, i64 31)
  %bits = shl i64 %last, 3
  %above = sub i64 248, %bits
  call void @evm.shl(ptr %to, i64 %above, ptr %a)
  call void @evm.sar(ptr %to, i64 %above, ptr %to)
  ret void
}

define internal i64 @evm.byte(i64 %index, ptr %a) #1 {
  %fits = icmp ult i64 %index, 32
  %from = select i1 %fits, ptr %a, ptr @zero
  %flipped = xor i64 %index, 31
  %offset = and i64 %flipped, 31
  %place = getelementptr i8, ptr %from, i64 %offset
  %byte = load i8, ptr %place
  %result = zext i8 %byte to i64
  ret i64 %result
}

define internal i64 @evm.clz(ptr %a) #1 {
  %x = load i256, ptr %a, align 8
  %zeros = call i256 @llvm.ctlz.i256(i256 %x, i1 false)
  %result = trunc i256 %zeros to i64
  ret i64 %result
}

define internal void @negate_if(ptr %to, i64 %condition, ptr %a) #1 {
  %negates = icmp ne i64 %condition, 0
  %minuend = select i1 %negates, ptr @zero, ptr %a
  %subtrahend = select i1 %negates, ptr %a, ptr @zero
  call void @evm.sub(ptr %to, ptr %minuend, ptr %subtrahend)
  ret void
}

define internal void @hot.evm.div(ptr %to, ptr %a, ptr %b) alwaysinline {
  call void @divide_in_loop(ptr %to, i1 true, ptr %a, ptr %b)
  ret void
}

define internal void @hot.evm.mod(ptr %to, ptr %a, ptr %b) alwaysinline {
  call void @divide_in_loop(ptr %to, i1 false, ptr %a, ptr %b)
  ret void
}

; Most words that a loop divides are small, even if nothing proves it. The others are copied for the full routine, so
; that the operands' own slots can become locals.
define internal void @divide_in_loop(ptr %to, i1 %wants_quotient, ptr %a, ptr %b) alwaysinline {
  %dividend = alloca i256, align 8
  %divisor = alloca i256, align 8
  %x = load i256, ptr %a, align 8
  %y = load i256, ptr %b, align 8
  %x.low = trunc i256 %x to i64
  %y.low = trunc i256 %y to i64
  %both = or i256 %x, %y
  %high = lshr i256 %both, 64
  %fits = icmp eq i256 %high, 0
  %is_defined = icmp ne i64 %y.low, 0
  %is_small = and i1 %fits, %is_defined
  br i1 %is_small, label %small, label %large
small:
  %quotient = udiv i64 %x.low, %y.low
  %remainder = urem i64 %x.low, %y.low
  %chosen = select i1 %wants_quotient, i64 %quotient, i64 %remainder
  call void @hot.widen(ptr %to, i64 %chosen)
  ret void
large:
  store i256 %x, ptr %dividend, align 8
  store i256 %y, ptr %divisor, align 8
  %routine = select i1 %wants_quotient, ptr @evm.div, ptr @evm.mod
  call void %routine(ptr %dividend, ptr %dividend, ptr %divisor)
  call void @hot.copy(ptr %to, ptr %dividend)
  ret void
}

define internal void @evm.sdiv(ptr %to, ptr %a, ptr %b) #1 {
  %divisor = alloca i256, align 8
  %x = call i64 @sign(ptr %a)
  %y = call i64 @sign(ptr %b)
  call void @negate_if(ptr %divisor, i64 %y, ptr %b)
  call void @negate_if(ptr %to, i64 %x, ptr %a)
  call void @evm.div(ptr %to, ptr %to, ptr %divisor)
  %apart = xor i64 %x, %y
  call void @negate_if(ptr %to, i64 %apart, ptr %to)
  ret void
}

define internal void @evm.smod(ptr %to, ptr %a, ptr %b) #1 {
  %divisor = alloca i256, align 8
  %x = call i64 @sign(ptr %a)
  %y = call i64 @sign(ptr %b)
  call void @negate_if(ptr %divisor, i64 %y, ptr %b)
  call void @negate_if(ptr %to, i64 %x, ptr %a)
  call void @evm.mod(ptr %to, ptr %to, ptr %divisor)
  call void @negate_if(ptr %to, i64 %x, ptr %to)
  ret void
}

; LLVM calls this for wide products, after the optimizer has run, so it is not internal.
define hidden i128 @__multi3(i128 %a, i128 %b) #1 {
  %a.low = trunc i128 %a to i64
  %b.low = trunc i128 %b to i64
  %a.shifted = lshr i128 %a, 64
  %b.shifted = lshr i128 %b, 64
  %a.high = trunc i128 %a.shifted to i64
  %b.high = trunc i128 %b.shifted to i64
  %a0 = and i64 %a.low, 4294967295
  %b0 = and i64 %b.low, 4294967295
  %a1 = lshr i64 %a.low, 32
  %b1 = lshr i64 %b.low, 32
  %a0b0 = mul i64 %a0, %b0
  %a1b0 = mul i64 %a1, %b0
  %a0b1 = mul i64 %a0, %b1
  %a1b1 = mul i64 %a1, %b1
  %carry0 = lshr i64 %a0b0, 32
  %first = add i64 %a1b0, %carry0
  %first.low = and i64 %first, 4294967295
  %second = add i64 %a0b1, %first.low
  %carry1 = lshr i64 %first, 32
  %carry2 = lshr i64 %second, 32
  %carries = add i64 %carry1, %carry2
  %upper = add i64 %a1b1, %carries
  %cross0 = mul i64 %a.low, %b.high
  %cross1 = mul i64 %a.high, %b.low
  %cross = add i64 %cross0, %cross1
  %high = add i64 %upper, %cross
  %low = mul i64 %a.low, %b.low
  %high.wide = zext i64 %high to i128
  %high.placed = shl i128 %high.wide, 64
  %low.wide = zext i64 %low to i128
  %result = or i128 %high.placed, %low.wide
  ret i128 %result
}
