; Only after mem2reg does an instruction follow its operand, so mem2reg's result becomes the input.
; RUN: faulty-opt %s -passes=use-before-def -check=ir
; RUN: faulty-opt reduce %s -passes=mem2reg,use-before-def -o - | FileCheck %s --implicit-check-not=alloca

; CHECK: -passes=use-before-def -check=ir -disable-output

define i32 @f(i32 %x) {
  %slot = alloca i32
  %y = add i32 %x, 1
  store i32 0, ptr %slot
  %zero = load i32, ptr %slot
  %z = mul i32 %y, 3
  ret i32 %x
}
