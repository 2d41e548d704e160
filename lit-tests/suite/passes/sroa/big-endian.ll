; RUN: mini-opt %s -passes=sroa | FileCheck %s
; RUN: mini-opt %s -passes=gvn | FileCheck %s
target datalayout = "E-i64:64"

; CHECK: [[HIGH:%.*]] = lshr i32 %x, 24
; CHECK: trunc i32 [[HIGH]] to i8
define i8 @first_byte(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %byte = load i8, ptr %slot
  ret i8 %byte
}
