; The store that licm sinks writes a value that the deleted one had replaced, so the variable must not follow it.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dse,licm | FileCheck %s

; CHECK:      done:
; CHECK:      store i32
; CHECK-NOT:  DW_OP_deref
; CHECK:      ret i32
define i32 @f(i32 %n) !dbg !3 {
entry:
  %a = alloca i32
    #dbg_declare(ptr %a, !7, !DIExpression(), !6)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %a
  %value = load i32, ptr %a
  store i32 9, ptr %a
  %next = add i32 %value, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %next, !dbg !6
}
