; RUN: mini-opt %s -passes=loop-reduce | FileCheck %s

; The test can pass 2^32 times, so no 32-bit variable can count up to its end.
; CHECK-LABEL: @whole_range(
; CHECK-NOT:   %exitcond = icmp ne i32
define void @whole_range(ptr %p, i32 %low, i32 %high) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %low, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  store volatile i32 %k, ptr %p
  %k.next = add i32 %k, 3
  %next = add nsw i32 %i, 1
  %more = icmp sle i32 %i, %high
  br i1 %more, label %loop, label %done
done:
  ret void
}

; If the loop ends at once, %x is 0 even where %stride is poison, so it cannot be found by stepping back.
; CHECK-LABEL: @poison_stride(
; CHECK:       ret i64 %lsr.iv{{[0-9]*$}}
define i64 @poison_stride(ptr %p, i64 %stride, i1 %c) {
entry:
  br label %loop
loop:
  %x = phi i64 [ 0, %entry ], [ %x.next, %loop ]
  %y = phi i64 [ 0, %entry ], [ %y.next, %loop ]
  store volatile i64 %y, ptr %p
  %x.next = add i64 %x, %stride
  %y.next = add i64 %y, %stride
  br i1 %c, label %loop, label %done
done:
  ret i64 %x
}
