; A pass may make llvm.is.constant true, so a run that asks it and then differs proves nothing.
; RUN: mini-opt %s -passes=mem2reg,instcombine 2>&1 | FileCheck %s
; CHECK: runs could not be compared
; CHECK: ret i1 true
define i1 @f() {
  %slot = alloca i32
  store i32 1, ptr %slot
  %value = load i32, ptr %slot
  %known = call i1 @llvm.is.constant.i32(i32 %value)
  ret i1 %known
}
