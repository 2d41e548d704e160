; Instruction selection may emit a record before a call that it follows.
; RUN: mini-opt %s -passes=dce | FileCheck %s

; y has no earlier value to hide.
; CHECK-LABEL: @value_from_before(
; CHECK:       call
; CHECK-NEXT:  #dbg_value(i1 poison,
; CHECK-NEXT:  #dbg_value(i64 %v,
define i64 @value_from_before(i64 %i) !dbg !10 {
  %dead = add i64 0, 0
    #dbg_value(i64 0, !12, !DIExpression(), !11)
  %v = mul i64 %i, 3
  call void @probe()
    #dbg_value(i64 %v, !12, !DIExpression(), !11)
    #dbg_value(i64 %v, !13, !DIExpression(), !11)
  ret i64 %v
}

; The sum is narrowed, which needs %low.
; CHECK-LABEL: @shared_cast(
; CHECK:       call
; CHECK-NEXT:  #dbg_value(i1 poison,
; CHECK:       next:
; CHECK-NEXT:  #dbg_value(i64 9,
define i32 @shared_cast(i64 %i, ptr %p) !dbg !20 {
  %dead = add i64 0, 0
    #dbg_value(i64 0, !22, !DIExpression(), !21)
  %sum = add i64 %i, 5
  %narrow = trunc i64 %sum to i32
  store i32 %narrow, ptr %p
  call void @probe()
    #dbg_value(i64 9, !22, !DIExpression(), !21)
  %low = trunc i64 %i to i32
  br label %next
next:
  ret i32 %low
}

; CHECK-LABEL: @unshared_cast(
; CHECK:       call
; CHECK-NEXT:  #dbg_value(i64 9,
define i32 @unshared_cast(i64 %i) !dbg !30 {
  %dead = add i64 0, 0
    #dbg_value(i64 0, !32, !DIExpression(), !31)
  call void @probe()
    #dbg_value(i64 9, !32, !DIExpression(), !31)
  %low = trunc i64 %i to i32
  ret i32 %low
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
!10 = distinct !DISubprogram(name: "value_from_before", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 1, scope: !10)
!12 = !DILocalVariable(name: "x", scope: !10, type: !4)
!13 = !DILocalVariable(name: "y", scope: !10, type: !4)
!20 = distinct !DISubprogram(name: "shared_cast", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 1, scope: !20)
!22 = !DILocalVariable(name: "x", scope: !20, type: !4)
!30 = distinct !DISubprogram(name: "unshared_cast", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 1, scope: !30)
!32 = !DILocalVariable(name: "x", scope: !30, type: !4)
