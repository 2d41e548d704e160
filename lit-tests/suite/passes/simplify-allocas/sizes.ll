; RUN: mini-opt %s -passes=simplify-allocas | FileCheck %s
target datalayout = "i64:64"

; CHECK-LABEL: @f(
; CHECK-NEXT:  %one = alloca i8, i64 16, align 8
; CHECK-NEXT:  %three = alloca i8, i64 12, align 64
; CHECK-NEXT:  [[COUNT:%[0-9]+]] = zext i32 %n to i64
; CHECK-NEXT:  [[BYTES:%[0-9]+]] = mul i64 [[COUNT]], 2
; CHECK-NEXT:  %many = alloca i8, i64 [[BYTES]], align 2
; CHECK-NEXT:  %bytes = alloca i8, i32 %n, align 1
; CHECK-NEXT:  %scalable = alloca <vscale x 4 x i32>
; CHECK-NEXT:  %error = alloca swifterror ptr
; CHECK-NEXT:  store i8 0, ptr %three
define void @f(i32 %n) {
  %one = alloca { i8, i64 }
  %three = alloca i32, i8 3, align 64
  %many = alloca i16, i32 %n
  %bytes = alloca i8, i32 %n
  %scalable = alloca <vscale x 4 x i32>
  %error = alloca swifterror ptr
  store i8 0, ptr %three
  ret void
}
