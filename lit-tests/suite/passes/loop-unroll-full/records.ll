; Each copy states the counter. After the loop a record follows the exit's phi, not the last copy.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -S -passes=loop-unroll-full | FileCheck %s

; CHECK:      #dbg_value(i32 0, [[A:![0-9]+]],
; CHECK:      #dbg_value(i32 1, [[A]],
; CHECK:      exit:
; CHECK-NEXT: %r = phi
; CHECK-NEXT: #dbg_value(i32 %r, [[A]],
; CHECK-NEXT: #dbg_value(i32 %r,
define i32 @f(ptr %p) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
    #dbg_value(i32 %i, !7, !DIExpression(), !6)
  %found = load volatile i1, ptr %p
  br i1 %found, label %exit, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  %r = phi i32 [ %i, %loop ], [ %i, %latch ]
    #dbg_value(i32 %i, !8, !DIExpression(), !6)
  ret i32 %r
}
