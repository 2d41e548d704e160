; `llc` crashes on a list of one operand under assignment tracking. spilled-value.ll has this function without it.
; RUN: mini-opt %s -passes=dce | FileCheck %s

; CHECK-LABEL: @superseded(
; CHECK:       #dbg_value(i1 poison,
; CHECK:       #dbg_value(i64 0,
define i64 @superseded(ptr %p) !dbg !10 {
  %dead = add i64 0, 0
  %v = load i64, ptr %p
    #dbg_value(i64 %v, !12, !DIExpression(), !11)
  store i64 0, ptr %p
    #dbg_value(i64 0, !12, !DIExpression(), !11)
  br label %next
next:
  ret i64 %v
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !5}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "t.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!10 = distinct !DISubprogram(name: "superseded", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 1, scope: !10)
!12 = !DILocalVariable(name: "x", scope: !10, type: !4)
