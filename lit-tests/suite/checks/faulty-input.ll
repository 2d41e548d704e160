; What is wrong in the input already is not held against a pass.
; RUN: cat %s %S/../Inputs/debug-tail.ll | mini-opt -passes=dce,licm 2>&1 | FileCheck %s
; CHECK: ran 1 of 2 functions
; CHECK: has undefined behaviour on every input tried: @overhangs

; The record gives 8 of the variable's 32 bits, so a debugger shows garbage with it, and other garbage after salvaging.
; CHECK: #dbg_value(i8 %x, {{.*}}DW_OP_div
define void @f(i8 %x) !dbg !3 {
  %third = sdiv i8 %x, 3
    #dbg_value(i8 %third, !7, !DIExpression(), !6)
  ret void, !dbg !6
}

; The store may move to the exit, since the load says that the memory is there.
define i32 @overhangs(i1 %c) {
entry:
  %p = alloca i8, align 4
  br label %loop
loop:
  %x = load i32, ptr %p
  br i1 %c, label %latch, label %done
latch:
  %next = add i32 %x, 1
  store i32 %next, ptr %p
  br label %loop
done:
  ret i32 %x
}
