; An edited function loses the records that say nothing. One that no pass edits keeps them all.
; RUN: mini-opt %s -passes=dce | FileCheck %s
; RUN: mini-opt %s -passes=verify | FileCheck %s --check-prefix=KEPT

; CHECK-LABEL: @overwritten(
; CHECK-NEXT:  #dbg_value(i64 2,
; CHECK-NEXT:  call
; CHECK-NEXT:  #dbg_value(i64 3,
; CHECK-NEXT:  ret
; KEPT-LABEL:   @overwritten(
; KEPT-COUNT-4: #dbg_value
; KEPT:         ret
define void @overwritten() !dbg !10 {
  %dead = add i64 0, 0
    #dbg_value(i64 1, !12, !DIExpression(), !11)
    #dbg_value(i64 2, !12, !DIExpression(), !11)
  call void @probe()
    #dbg_value(i64 2, !12, !DIExpression(), !11)
    #dbg_value(i64 3, !12, !DIExpression(), !11)
  ret void
}

; CHECK-LABEL: @repeated(
; CHECK-NEXT:  #dbg_value(i64 1,
; CHECK-NEXT:  call
; CHECK-NEXT:  ret
define void @repeated() !dbg !20 {
  %dead = add i64 0, 0
    #dbg_value(i64 1, !22, !DIExpression(), !21)
  call void @probe()
    #dbg_value(i64 1, !22, !DIExpression(), !21)
  ret void
}

; A part does not overwrite the whole, and the whole is news again after it.
; CHECK-LABEL: @partly(
; CHECK-NEXT:  #dbg_value(i64 1,
; CHECK-NEXT:  #dbg_value(i32 2,
; CHECK-NEXT:  call
; CHECK-NEXT:  #dbg_value(i64 1,
define void @partly() !dbg !30 {
  %dead = add i64 0, 0
    #dbg_value(i64 1, !32, !DIExpression(), !31)
    #dbg_value(i32 2, !32, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !31)
  call void @probe()
    #dbg_value(i64 1, !32, !DIExpression(), !31)
  ret void
}

declare void @probe()

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "t.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = distinct !DISubprogram(name: "overwritten", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 1, scope: !10)
!12 = !DILocalVariable(name: "x", scope: !10, type: !4)
!20 = distinct !DISubprogram(name: "repeated", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 1, scope: !20)
!22 = !DILocalVariable(name: "x", scope: !20, type: !4)
!30 = distinct !DISubprogram(name: "partly", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 1, scope: !30)
!32 = !DILocalVariable(name: "x", scope: !30, type: !4)
