; The divisor is poison here (the load is outside its !range), but the division is
; never reached. Right: no division is moved above the test of %enabled: "not zero"
; is not enough, the divisor must also be known not to be poison. Prints "7".
;
; RUN: mini-opt %s -passes='loop(loop-reduce)' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; RUN: FileCheck %s --check-prefix=IR < %t.ll
; CHECK: 7
; IR-NOT: div
; IR: br i1 %enabled
; IR: div
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

@setting = global i32 -1
@out = global i32 0

define i32 @share(i1 %enabled, i32 %total) noinline {
entry:
  %raw = load i32, ptr @setting, !range !0
  %parts = add i32 %raw, 1
  br label %outer

outer:
  %round = phi i32 [ 0, %entry ], [ %round.next, %next ]
  %best = phi i32 [ 7, %entry ], [ %kept, %next ]
  br i1 %enabled, label %inner, label %next

inner:
  %k = phi i32 [ 0, %outer ], [ %k.next, %inner ]
  %each = udiv i32 %total, %parts
  %got = add i32 %each, %k
  store volatile i32 %got, ptr @out
  %k.next = add nuw nsw i32 %k, 1
  %again = icmp ne i32 %k.next, 4
  br i1 %again, label %inner, label %next

next:
  %kept = phi i32 [ %best, %outer ], [ %got, %inner ]
  %round.next = add i32 %round, 1
  %more = icmp ult i32 %round.next, 3
  br i1 %more, label %outer, label %done

done:
  ret i32 %kept
}

define i32 @main() {
  %r = call i32 @share(i1 false, i32 90)
  %n = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}

!0 = !{i32 0, i32 64}
