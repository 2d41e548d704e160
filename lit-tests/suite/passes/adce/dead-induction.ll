; A dead variable that moves linearly is computed from one that stays. One that does not move so is lost.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=adce | FileCheck %s

; CHECK:      %i = phi
; CHECK-NEXT: #dbg_value(i32 %i, {{.*}}, !DIExpression(DW_OP_constu, 3, DW_OP_mul, DW_OP_plus_uconst, 9, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i32 poison,
declare void @use(i32)

define void @f(i32 %n) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ 9, %entry ], [ %a.next, %loop ]
  %b = phi i32 [ 9, %entry ], [ %b.next, %loop ]
    #dbg_value(i32 %a, !7, !DIExpression(), !6)
    #dbg_value(i32 %b, !8, !DIExpression(), !6)
  call void @use(i32 %i), !dbg !6
  %a.next = add i32 %a, 3
  %b.next = mul i32 %b, 3
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
