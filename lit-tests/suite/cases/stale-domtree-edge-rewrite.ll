; Folding the select into the switch would change the edges; adce does change them,
; by making the branch in %low unconditional. Right: a pass that changes an edge updates
; or invalidates the cached trees, and one that changes none keeps them. Prints "8".
;
; RUN: mini-opt %s -passes='require<domtree>,require<loops>,instcombine<no-verify-fixpoint>,verify<domtree>,adce,verify<domtree>,verify<loops>' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; CHECK: 8
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @pick(i32 %code, i1 %noise) noinline {
entry:
  %is.zero = icmp eq i32 %code, 0
  %key = select i1 %is.zero, i32 9, i32 %code
  switch i32 %key, label %low [
    i32 0, label %never
    i32 9, label %high
  ]

never:
  ret i32 -1

high:
  ret i32 90

low:
  br i1 %noise, label %left, label %right

left:
  br label %join

right:
  br label %join

join:
  %unused = phi i32 [ 1, %left ], [ 2, %right ]
  %r = shl i32 %code, 1
  ret i32 %r
}

define i32 @main() {
  %r = call i32 @pick(i32 4, i1 true)
  %n = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
