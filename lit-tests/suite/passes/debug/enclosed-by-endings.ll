; `llc -O2` deletes the second of two endings in a straight line, so what stands between would hold for too long.
; RUN: mini-opt %s -passes=dce | FileCheck %s

; CHECK-LABEL: @f(
; CHECK:       load
; CHECK-NEXT:  #dbg_value(i1 poison,
; It does notice a constant.
; CHECK-NEXT:  #dbg_value(i64 1,
define void @f(ptr %p) !dbg !5 {
  %dead = add i64 0, 0
    #dbg_value(i64 poison, !7, !DIExpression(), !6)
    #dbg_value(i64 poison, !8, !DIExpression(), !6)
  %v = load volatile i64, ptr %p
    #dbg_value(i64 %v, !7, !DIExpression(), !6)
    #dbg_value(i64 1, !8, !DIExpression(), !6)
  br label %next
next:
    #dbg_value(i64 poison, !7, !DIExpression(), !6)
    #dbg_value(i64 poison, !8, !DIExpression(), !6)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "t.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = distinct !DISubprogram(name: "f", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 1, scope: !5)
!7 = !DILocalVariable(name: "x", scope: !5, type: !4)
!8 = !DILocalVariable(name: "y", scope: !5, type: !4)
