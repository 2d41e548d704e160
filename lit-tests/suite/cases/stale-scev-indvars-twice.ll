; %serial is poison after 32767, but only feeds a store that never runs. If it takes
; over the exit test it loses nsw. Right: cached facts that rested on that flag are
; dropped too, so the second run keeps the exit. Prints "40001".
;
; RUN: mini-opt %s -passes='loop(indvars),loop(indvars)' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; CHECK: 40001
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

@depth = global i16 0
@visits = global i32 0

define i32 @dive(i1 %verbose) noinline {
entry:
  br label %step

step:
  %serial = phi i16 [ 0, %entry ], [ %serial.next, %quiet ]
  %level = phi i16 [ 20000, %entry ], [ %level.next, %quiet ]
  %seen = load volatile i32, ptr @visits
  %seen.next = add i32 %seen, 1
  store volatile i32 %seen.next, ptr @visits
  %bottom = icmp sle i16 %level, -20000
  br i1 %bottom, label %surface, label %report

report:
  br i1 %verbose, label %loud, label %quiet

loud:
  store i16 %serial, ptr @depth
  br label %quiet

quiet:
  %level.next = add nsw i16 %level, -1
  %serial.next = add nuw nsw i16 %serial, 1
  br label %step

surface:
  ret i32 %seen.next
}

define i32 @main() {
  %r = call i32 @dive(i1 false)
  %n = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}
