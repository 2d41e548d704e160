; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dbg-rebase -stats 2>&1 | FileCheck %s

; `a` is never computed, `b` cannot be recomputed, and `pair` dies in a sum that lives on.
; CHECK:      %unused = mul
; CHECK-NEXT: #dbg_value({{.*}}i32 %x{{.*}}DW_OP_constu, 3, DW_OP_mul
; CHECK-NEXT: %loaded = load
; CHECK-NEXT: #dbg_value(i32 %loaded,
; CHECK:      %sum = add
; CHECK-NEXT: #dbg_value({{.*}}i64 %sum{{.*}}DW_OP_constu, 5, DW_OP_minus
; CHECK-DAG:  1 dbg-rebase {{.*}}records that named a value before its definition
; CHECK-DAG:  3 dbg-rebase {{.*}}records with a dead operand
declare void @probe()
declare void @use(i32, i64)

define void @f(i32 %x, ptr %p) !dbg !3 {
    #dbg_value(i32 %loaded, !8, !DIExpression(), !6)
  call void @probe(), !dbg !6
  %unused = mul i32 %x, 3
    #dbg_value(i32 %unused, !7, !DIExpression(), !6)
  %loaded = load i32, ptr %p
    #dbg_value(i32 %loaded, !8, !DIExpression(), !6)
  %wide = load i64, ptr %p
    #dbg_value(i64 %wide, !9, !DIExpression(), !6)
  %sum = add i64 %wide, 5
  call void @probe(), !dbg !6
  call void @use(i32 %x, i64 %sum), !dbg !6
  ret void
}
