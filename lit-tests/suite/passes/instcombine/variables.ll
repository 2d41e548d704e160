; A variable keeps its whole value when the code needs only some of it, computes it later, or groups it differently.
; RUN: mini-opt %s -S -passes=debugify,instcombine | FileCheck %s
; RUN: mini-opt %s -S -passes=debugify,reassociate | FileCheck %s --check-prefix=REGROUPED

; CHECK-LABEL: @ignored_bits(
; CHECK:       #dbg_value(i32 %x, !{{[0-9]+}}, !DIExpression(DW_OP_constu, 256, DW_OP_xor, DW_OP_plus_uconst, 1, DW_OP_stack_value)
; CHECK:       add i32 %x, 1
define i32 @ignored_bits(i32 %x) {
  %a = xor i32 %x, 256
  %b = add i32 %a, 1
  %r = and i32 %b, 15
  ret i32 %r
}

; A debugger can repeat the product where it was. It cannot repeat the load, whose record follows it.
; CHECK-LABEL: @sunk(
; CHECK:       #dbg_value(i32 poison, [[LOADED:![0-9]+]],
; CHECK-NEXT:  #dbg_value(i32 %x, !{{[0-9]+}}, !DIExpression(DW_OP_constu, 3, DW_OP_mul, DW_OP_stack_value)
; CHECK:       used:
; CHECK-NEXT:  %loaded = load
; CHECK-NEXT:  #dbg_value(i32 %loaded, [[LOADED]],
define i32 @sunk(ptr %p, i32 %x, i1 %c) {
  %loaded = load i32, ptr %p
  %product = mul i32 %x, 3
  br i1 %c, label %used, label %unused
used:
  %r = xor i32 %loaded, %product
  ret i32 %r
unused:
  ret i32 0
}

; REGROUPED-LABEL: @regrouped(
; REGROUPED:       #dbg_value(i32 %x, !{{[0-9]+}}, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_stack_value)
; REGROUPED:       add i32 %x, %y
define i32 @regrouped(i32 %x, i32 %y) {
  %a = add i32 %x, 5
  %r = add i32 %a, %y
  ret i32 %r
}
