; Two counters a constant apart become one, and the record takes the short form.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=loop-reduce | FileCheck %s

; CHECK:      loop:
; CHECK-NEXT: %lsr.iv = phi i64 [ 0, %entry ]
; CHECK-NEXT: #dbg_value(i64 %lsr.iv, {{.*}}, !DIExpression(DW_OP_plus_uconst, 10, DW_OP_stack_value),
; CHECK:      done:
; CHECK-NEXT: [[LAST:%.*]] = add i64 %lsr.iv.next, 9
; CHECK-NEXT: ret i64 [[LAST]]
define i64 @f(ptr %p, i64 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i64 [ 10, %entry ], [ %j.next, %loop ]
    #dbg_value(i64 %j, !9, !DIExpression(), !6)
  store volatile i64 %i, ptr %p
  %i.next = add i64 %i, 1
  %j.next = add i64 %j, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %j
}
