; A round number is not taken for the address of a local that a pass has removed.
; RUN: mini-opt %s -passes=sroa 2>&1 | FileCheck %s
; CHECK: ran 1 of 1 functions
; CHECK: call void @print(i64 8646911284551352320)
declare void @print(i64)

define void @f() {
  %pair = alloca [2 x i64]
  %slot = getelementptr i64, ptr %pair, i64 1
  store i64 u0x7800000000000000, ptr %slot
  %number = load i64, ptr %slot
  call void @print(i64 %number)
  ret void
}
