; A record of an erased value is rewritten over its operands, extending them wherever their high bits matter.
; RUN: mini-opt %s -passes=debugify,dce | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NEXT:  #dbg_value(i32 %x, {{.*}}, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value),
; CHECK-NEXT:  #dbg_value(i32 %x, {{.*}}, !DIExpression(DW_OP_constu, 2, DW_OP_minus, DW_OP_stack_value),
; CHECK-NEXT:  #dbg_value(i32 %x, {{.*}}, !DIExpression(DW_OP_constu, 32, DW_OP_shl, DW_OP_constu, 32, DW_OP_shra, DW_OP_constu, 3, DW_OP_div, DW_OP_stack_value),
; CHECK-NEXT:  #dbg_value(i32 %x, {{.*}}, !DIExpression(DW_OP_constu, 4294967295, DW_OP_and, DW_OP_constu, 1, DW_OP_shr, DW_OP_stack_value),
; CHECK-NEXT:  #dbg_value(!DIArgList(ptr %p, i64 %y), {{.*}}, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_constu, 4, DW_OP_mul, DW_OP_plus, DW_OP_stack_value),
; DWARF has no unsigned 64-bit division, and memory may change before the debugger reads it.
; CHECK-NEXT:  #dbg_value(i64 poison,
; CHECK-NEXT:  #dbg_value(i32 poison,
; CHECK-NEXT:  load volatile
define void @f(i32 %x, i64 %y, ptr %p) {
  %more = add i32 %x, 5
  %less = sub i32 %more, 7
  %third = sdiv i32 %x, 3
  %half = lshr i32 %x, 1
  %element = getelementptr i32, ptr %p, i64 %y
  %wide = udiv i64 %y, 3
  %loaded = load i32, ptr %p
  %watched = load volatile i32, ptr %p
  ret void
}
