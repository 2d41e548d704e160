; RUN: mini-opt %s -passes=inline | FileCheck %s --implicit-check-not=@gone

; A callee goes with its only call, unless its address has been kept on the way, or named metadata has it.
@kept = global ptr null

define internal i32 @gone() {
  ret i32 1
}

; CHECK-LABEL: define internal i32 @stored(
; CHECK-NEXT:  ret i32 2
define internal i32 @stored() {
  ret i32 2
}

; CHECK-LABEL: define internal i32 @listed(
; CHECK-NEXT:  ret i32 3
define internal i32 @listed() {
  ret i32 3
}

define internal i32 @keep_and_call(ptr %callee) {
  store ptr %callee, ptr @kept
  %result = call i32 %callee()
  ret i32 %result
}

; CHECK-LABEL: define i32 @caller(
; CHECK-NEXT:  store ptr @stored, ptr @kept
; CHECK-NOT:   call
; CHECK:       ret i32
define i32 @caller() {
  %one = call i32 @gone()
  %two = call i32 @keep_and_call(ptr @stored)
  %three = call i32 @listed()
  %some = add i32 %one, %two
  %all = add i32 %some, %three
  ret i32 %all
}

!annotations = !{!0}
!0 = !{ptr @listed}
