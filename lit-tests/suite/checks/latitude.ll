; Where the LangRef leaves a result open, a pass may choose otherwise than the interpreter.
; RUN: mini-opt %s -passes=sroa,instcombine,gvn 2>&1 | FileCheck %s
; CHECK: ran 4 of 4 functions

@callback = global ptr null
declare void @pure() nounwind willreturn memory(none)

; CHECK-LABEL: @extended_poison(
; CHECK-NEXT:  ret i64 poison
define i64 @extended_poison() {
  %wrapped = sub nuw i8 0, 1
  %wide = zext i8 %wrapped to i64
  ret i64 %wide
}

; CHECK-LABEL: @invalid_operation(
; CHECK-NEXT:  ret double 0x7FF8000000000000
define double @invalid_operation() {
  %nan = fdiv double 0.0, 0.0
  ret double %nan
}

; CHECK-LABEL: @outside_its_range(
; CHECK:       ret i1 true
define i1 @outside_its_range(ptr %p) {
  store volatile i8 9, ptr %p
  %flag = load volatile i8, ptr %p, !range !{i8 0, i8 2}
  %is_small = icmp ult i8 %flag, 5
  ret i1 %is_small
}

; CHECK-LABEL: @made_direct(
; CHECK-NOT:   call void
; CHECK:       ret void
define void @made_direct() {
  store ptr @pure, ptr @callback
  %callee = load ptr, ptr @callback
  call void %callee()
  ret void
}
