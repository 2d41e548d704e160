; Constant folding: numbers, vectors, aggregates, intrinsics, addresses and constant memory.
; RUN: mini-opt %s -S -passes=instsimplify | FileCheck %s

@table = constant { i16, [2 x i32], ptr } { i16 258, [2 x i32] [i32 7, i32 9], ptr @word }
@word = global i32 5
@replaceable = weak constant i32 5
@absent = extern_weak global i32

; CHECK-LABEL: @broken_promise(
; CHECK-NEXT:  ret i8 poison
define i8 @broken_promise() {
  %r = add nsw i8 127, 1
  ret i8 %r
}

; CHECK-LABEL: @floats(
; CHECK-NEXT:  ret i32 4
define i32 @floats() {
  %q = fdiv double 7.0, 2.0
  %s = call double @llvm.ceil.f64(double %q)
  %r = fptosi double %s to i32
  ret i32 %r
}

; CHECK-LABEL: @subnormal_stays(
; CHECK-NEXT:  %r = fmul double 0x10000000000000, 5.000000e-01
; CHECK-NEXT:  ret double %r
define double @subnormal_stays() {
  %r = fmul double 0x0010000000000000, 0.5
  ret double %r
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT:  ret i64 25769803779
define i64 @lanes() {
  %v = mul <2 x i32> <i32 1, i32 2>, splat (i32 3)
  %r = bitcast <2 x i32> %v to i64
  ret i64 %r
}

; CHECK-LABEL: @overflow(
; CHECK-NEXT:  ret { i8, i1 } { i8 44, i1 true }
define { i8, i1 } @overflow() {
  %r = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 200, i8 100)
  ret { i8, i1 } %r
}

; CHECK-LABEL: @member(
; CHECK-NEXT:  ret i32 9
define i32 @member() {
  %p = getelementptr { i16, [2 x i32], ptr }, ptr @table, i64 0, i32 1, i64 1
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @one_byte(
; CHECK-NEXT:  ret i8 1
define i8 @one_byte() {
  %r = load i8, ptr getelementptr (i8, ptr @table, i64 1)
  ret i8 %r
}

; CHECK-LABEL: @replaceable_stays(
; CHECK-NEXT:  %r = load i32, ptr @replaceable, align 4
; CHECK-NEXT:  ret i32 %r
define i32 @replaceable_stays() {
  %r = load i32, ptr @replaceable
  ret i32 %r
}

; CHECK-LABEL: @volatile_stays(
; CHECK-NEXT:  %r = load volatile i16, ptr @table, align 2
; CHECK-NEXT:  ret i16 %r
define i16 @volatile_stays() {
  %r = load volatile i16, ptr @table
  ret i16 %r
}

; CHECK-LABEL: @distinct_globals(
; CHECK-NEXT:  ret i1 false
define i1 @distinct_globals() {
  %r = icmp eq ptr @word, @table
  ret i1 %r
}

; CHECK-LABEL: @maybe_null_stays(
; CHECK-NEXT:  %r = icmp eq ptr @absent, null
; CHECK-NEXT:  ret i1 %r
define i1 @maybe_null_stays() {
  %r = icmp eq ptr @absent, null
  ret i1 %r
}

; CHECK-LABEL: @zeros_are_ordered(
; CHECK-NEXT:  ret <2 x double> splat (double -0.000000e+00)
define <2 x double> @zeros_are_ordered() {
  %r = call <2 x double> @llvm.minnum.v2f64(<2 x double> <double 0.0, double -0.0>, <2 x double> <double -0.0, double 0.0>)
  ret <2 x double> %r
}
