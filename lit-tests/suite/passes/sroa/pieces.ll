; RUN: mini-opt %s -passes=sroa | FileCheck %s
; RUN: mini-opt %s -passes=sroa -pass-remarks-missed=sroa -disable-output 2>&1 | FileCheck %s --check-prefix=WHY
; WHY: %array stays in memory: its address goes to the getelementptr at %element
target datalayout = "e-i64:64-ni:1"

declare void @use(ptr)

; CHECK-LABEL: @fields(
; CHECK-NEXT:  %sum = add i32 %x, %y
; CHECK-NEXT:  ret i32 %sum
define i32 @fields(i32 %x, i32 %y) {
  %pair = alloca { i32, i32 }
  %second = getelementptr { i32, i32 }, ptr %pair, i32 0, i32 1
  store i32 %x, ptr %pair
  store i32 %y, ptr %second
  %a = load i32, ptr %pair
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: @escapes(
; CHECK-NEXT:  %pair = alloca { i32, i32 }
define void @escapes(i32 %x) {
  %pair = alloca { i32, i32 }
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %x, ptr %pair
  call void @use(ptr %second)
  ret void
}

; CHECK-LABEL: @indexed(
; CHECK-NEXT:  %array = alloca [2 x i32]
define i32 @indexed(i1 %c) {
  %array = alloca [2 x i32]
  store i64 7, ptr %array
  %index = zext i1 %c to i64
  %element = getelementptr i32, ptr %array, i64 %index
  %value = load i32, ptr %element
  ret i32 %value
}

; CHECK-LABEL: @aggregate(
; CHECK-NEXT:  extractvalue { ptr, i32 } %whole, 1
; CHECK-NEXT:  ret i32
define i32 @aggregate({ ptr, i32 } %whole) {
  %slot = alloca [16 x i8], align 8
  store { ptr, i32 } %whole, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 8
  %value = load i32, ptr %second
  ret i32 %value
}

; CHECK-LABEL: @part_of_integer(
; CHECK-NEXT:  [[BITS:%.*]] = bitcast double %x to i64
; CHECK-NEXT:  [[HIGH:%.*]] = lshr i64 [[BITS]], 32
; CHECK-NEXT:  trunc i64 [[HIGH]] to i32
define i32 @part_of_integer(double %x) {
  %union = alloca double
  store double %x, ptr %union
  %high = getelementptr i8, ptr %union, i64 4
  %value = load i32, ptr %high
  ret i32 %value
}

; Poison in the old value must not reach the byte that is stored over it.
; CHECK-LABEL: @byte_into_integer(
; CHECK-NOT:   alloca
; CHECK:       freeze i32 %x
; CHECK:       and i32 {{.*}}, -65281
; CHECK-NEXT:  or i32
define i32 @byte_into_integer(i32 %x, i8 %byte) {
  %slot = alloca i64
  store i32 %x, ptr %slot
  %second = getelementptr i8, ptr %slot, i64 1
  store i8 %byte, ptr %second
  %value = load i32, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: @lane(
; CHECK-NEXT:  insertelement <4 x float> %vector, float %x, i32 2
; CHECK-NEXT:  ret <4 x float>
define <4 x float> @lane(<4 x float> %vector, float %x) {
  %slot = alloca <4 x float>
  store <4 x float> %vector, ptr %slot
  %third = getelementptr i8, ptr %slot, i64 8
  store float %x, ptr %third
  %value = load <4 x float>, ptr %slot
  ret <4 x float> %value
}

; CHECK-LABEL: @non_integral(
; CHECK-NEXT:  %slot = alloca i64
define i64 @non_integral(ptr addrspace(1) %pointer) {
  %slot = alloca i64
  store ptr addrspace(1) %pointer, ptr %slot
  %value = load i64, ptr %slot
  ret i64 %value
}

; CHECK-LABEL: @unknown_length(
; CHECK-NEXT:  [[PIECE:%.*]] = alloca [4 x i8]
; CHECK-NEXT:  call void @llvm.memset.p0.i64(ptr [[PIECE]], i8 0, i64 %length, i1 false)
; CHECK-NEXT:  ret i32 %x
define i32 @unknown_length(i32 %x, i64 %length) {
  %pair = alloca { i32, i32 }
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 %x, ptr %pair
  call void @llvm.memset.p0.i64(ptr %second, i8 0, i64 %length, i1 false)
  %value = load i32, ptr %pair
  ret i32 %value
}

; CHECK-LABEL: @address_in_a_field(
; CHECK-NEXT:  ret i32 %x
define i32 @address_in_a_field(i32 %x) {
  %inner = alloca { i32, i32 }
  %outer = alloca { i64, ptr }
  %field = getelementptr i8, ptr %outer, i64 8
  store i32 %x, ptr %inner
  store ptr %inner, ptr %field
  %address = load ptr, ptr %field
  %value = load i32, ptr %address
  ret i32 %value
}
