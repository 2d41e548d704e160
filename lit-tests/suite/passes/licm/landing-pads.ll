; RUN: mini-opt %s -passes=licm | FileCheck %s
; An exception skips a landing pad that does not catch it, and the caller may then read the memory.

@int = external constant ptr
declare i32 @personality(...)
declare void @may_throw() willreturn

; CHECK-LABEL: @catches_some(
; CHECK:       store i32 %new,
; CHECK-NEXT:  invoke
define void @catches_some(ptr noalias %p) personality ptr @personality {
entry:
  br label %loop
loop:
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  invoke void @may_throw() to label %loop unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @int
  ret void
}

; CHECK-LABEL: @cleans_up(
; CHECK:       store i32 %new.lcssa,
; CHECK-NEXT:  ret void
define void @cleans_up(ptr noalias %p) personality ptr @personality {
entry:
  br label %loop
loop:
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  invoke void @may_throw() to label %loop unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  ret void
}
