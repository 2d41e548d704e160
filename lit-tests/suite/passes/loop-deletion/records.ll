; The counter keeps its last value. What only some laps assign is unavailable.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -S -passes=loop-deletion | FileCheck %s

; CHECK:      entry:
; CHECK-DAG:  #dbg_value(i1 poison, [[B:![0-9]+]],
; CHECK-DAG:  #dbg_value(i32 %n, [[A:![0-9]+]], !DIExpression(DW_OP_stack_value)
; CHECK:      br label %exit
; CHECK-DAG:  [[A]] = !DILocalVariable(name: "a"
; CHECK-DAG:  [[B]] = !DILocalVariable(name: "b"
define void @f(i32 %n, i1 %c) !dbg !3 {
entry:
    #dbg_value(i32 1, !8, !DIExpression(), !6)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
    #dbg_value(i32 %i, !7, !DIExpression(), !6)
  br i1 %c, label %sometimes, label %latch
sometimes:
    #dbg_value(i32 2, !8, !DIExpression(), !6)
  br label %latch
latch:
  %next = add i32 %i, 1
    #dbg_value(i32 %next, !7, !DIExpression(), !6)
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
