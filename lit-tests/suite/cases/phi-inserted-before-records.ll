; Each pass adds a phi to a block that already begins with phis and a debug record.
; Right: every new phi precedes all records of its block; lo and hi keep a location
; in %loop and in %done. Prints "42".
;
; RUN: mini-opt %s -passes='mem2reg,lcssa,loop-mssa(licm)' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; RUN: FileCheck %s --check-prefix=IR --implicit-check-not=poison < %t.ll
; CHECK: 42
; IR: loop:
; IR-COUNT-3: = phi
; IR-COUNT-2: #dbg_value
; IR: done:
; IR: #dbg_value
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

@tally = global i32 5

define i32 @span(i32 %n) !dbg !3 {
entry:
  %hi.addr = alloca i32
    #dbg_declare(ptr %hi.addr, !8, !DIExpression(), !6)
  store i32 1, ptr %hi.addr, !dbg !6
  br label %loop

loop:
  %lo = phi i32 [ 0, %entry ], [ %lo.next, %loop ]
    #dbg_value(i32 %lo, !7, !DIExpression(), !6)
  %hi = load i32, ptr %hi.addr, !dbg !6
  %hi.next = mul i32 %hi, 3, !dbg !6
  store i32 %hi.next, ptr %hi.addr, !dbg !6
  %t = load i32, ptr @tally, !dbg !6
  %t.next = add i32 %t, 4, !dbg !6
  store i32 %t.next, ptr @tally, !dbg !6
  %lo.next = add i32 %lo, 1, !dbg !6
  %more = icmp slt i32 %lo.next, %n, !dbg !6
  br i1 %more, label %loop, label %done, !dbg !6

done:
  %lo.last = phi i32 [ %lo, %loop ]
    #dbg_value(i32 %lo.last, !7, !DIExpression(), !6)
  %width = sub i32 %hi.next, %lo.last, !dbg !6
  %t.last = load i32, ptr @tally, !dbg !6
  %r = add i32 %width, %t.last, !dbg !6
  ret i32 %r, !dbg !6
}

define i32 @main() {
  %r = call i32 @span(i32 3)
  %n = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "span.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "span", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocation(line: 2, scope: !3)
!7 = !DILocalVariable(name: "lo", scope: !3, file: !1, line: 2, type: !5)
!8 = !DILocalVariable(name: "hi", scope: !3, file: !1, line: 2, type: !5)
