; This module is INVALID on purpose: a debug record stands between two phis.
; Right: it is rejected with a diagnostic and a non-zero exit status, not accepted
; or silently repaired.
;
; RUN: exits 1 mini-opt %s -passes=verify 2>&1 | FileCheck %s
; CHECK: error: {{.*}}phi
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define i32 @order(i1 %swap, i32 %a, i32 %b) !dbg !3 {
entry:
  br i1 %swap, label %flip, label %join

flip:
  br label %join

join:
  %lo = phi i32 [ %a, %entry ], [ %b, %flip ]
    #dbg_value(i32 %lo, !7, !DIExpression(), !6)
  %hi = phi i32 [ %b, %entry ], [ %a, %flip ]
    #dbg_value(i32 %hi, !8, !DIExpression(), !6)
  %span = sub i32 %hi, %lo, !dbg !6
  ret i32 %span, !dbg !6
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "order.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "order", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocation(line: 2, scope: !3)
!7 = !DILocalVariable(name: "lo", scope: !3, file: !1, line: 2, type: !5)
!8 = !DILocalVariable(name: "hi", scope: !3, file: !1, line: 2, type: !5)
