; RUN: mini-opt %s -S -passes=loop-deletion | FileCheck %s

; CHECK-LABEL: @idle(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %twice = shl i32 %n, 1
; CHECK-NEXT:  br label %exit
define i32 @idle(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twice = shl i32 %n, 1
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %twice
}

; An even step may miss the limit for ever.
; CHECK-LABEL: @may_not_end(
; CHECK:       br i1 %more, label %loop
define void @may_not_end(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @must_end(
; CHECK-NOT:   loop
; CHECK:       ret void
define void @must_end(ptr %p) mustprogress {
entry:
  br label %loop
loop:
  %more = load i1, ptr %p
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @result_is_used(
; CHECK:       br i1 %more, label %loop
define ptr @result_is_used(ptr %first) mustprogress {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %exit
exit:
  ret ptr %node
}

; CHECK-LABEL: @runs_once(
; CHECK:       store i32 %bits
; CHECK-NOT:   label %loop
; CHECK:       ret void
define void @runs_once(ptr %p) {
entry:
  br label %loop
loop:
  %bits = phi i32 [ 1, %entry ], [ %next, %loop ]
  store i32 %bits, ptr %p
  %next = lshr i32 %bits, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
