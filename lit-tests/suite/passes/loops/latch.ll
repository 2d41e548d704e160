; RUN: mini-opt %s -passes=loop-rotate | FileCheck %s

declare i1 @decide(i32)

; A loop that tests last but for its step needs no copy.
; CHECK-LABEL: @step_only(
; CHECK:       %more = call
; CHECK-NEXT:  %next = add
; CHECK-NEXT:  br i1 %more, label %loop, label %done
define void @step_only() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = call i1 @decide(i32 %i)
  br i1 %more, label %latch, label %done
latch:
  %next = add i32 %i, 1
  br label %loop
done:
  ret void
}

; CHECK-LABEL: @division(
; CHECK:       latch.lr.ph:
define void @division(i32 %by) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 99, %entry ], [ %next, %latch ]
  %more = call i1 @decide(i32 %i)
  br i1 %more, label %latch, label %done
latch:
  %next = udiv i32 %i, %by
  br label %loop
done:
  ret void
}
