; After a value's last use in its block, `llc -O0` may find it in a register that this use overwrote.
; RUN: mini-opt %s -passes=dce | FileCheck %s
; RUN: mini-opt %s -passes=dce,mem2reg,dce | FileCheck %s --check-prefix=LATER

; CHECK-LABEL: @only_assignment(
; CHECK-NEXT:  #dbg_value(ptr %p,
; CHECK-NEXT:  load
; CHECK-NEXT:  ret
define i64 @only_assignment(ptr %p) !dbg !10 {
  %dead = add i64 0, 0
  %v = load i64, ptr %p
    #dbg_value(ptr %p, !12, !DIExpression(), !11)
  ret i64 %v
}

; Moving this one up would hide the earlier value. In the next block, %p has a stack slot.
; CHECK-LABEL: @reassignment(
; CHECK:       load
; CHECK-NEXT:  #dbg_value(i1 poison,
; CHECK:       next:
; CHECK-NEXT:  #dbg_value(ptr %p,
define i64 @reassignment(ptr %p) !dbg !20 {
  %dead = add i64 0, 0
    #dbg_value(i64 0, !22, !DIExpression(), !21)
  %v = load i64, ptr %p
    #dbg_value(ptr %p, !22, !DIExpression(), !21)
  br label %next
next:
  store i64 0, ptr %p
  ret i64 %v
}

; CHECK-LABEL: @still_used(
; CHECK:       load
; CHECK-NEXT:  #dbg_value(ptr %p,
define void @still_used(ptr %p) !dbg !30 {
  %dead = add i64 0, 0
  %v = load i64, ptr %p
    #dbg_value(ptr %p, !32, !DIExpression(), !31)
  store i64 %v, ptr %p
  ret void
}

; The back end computes the two shifts once.
; CHECK-LABEL: @used_again_alike(
; CHECK-NEXT:  #dbg_value(i64 %i,
define i64 @used_again_alike(i64 %i, ptr %p) !dbg !40 {
  %dead = add i64 0, 0
  %first = shl i64 %i, 2
  store i64 %first, ptr %p
    #dbg_value(i64 %i, !42, !DIExpression(), !41)
  %second = shl i64 %i, 2
  ret i64 %second
}

; CHECK-LABEL: @global(
; CHECK:       load
; CHECK-NEXT:  #dbg_value(i1 poison,
define i64 @global(i64 %i) !dbg !50 {
  %dead = add i64 0, 0
    #dbg_value(i64 0, !52, !DIExpression(), !51)
  %p = getelementptr i64, ptr @cells, i64 %i
  %v = load i64, ptr %p
    #dbg_value(ptr @cells, !52, !DIExpression(), !51)
  ret i64 %v
}

; The first pass ends the record, and the second removes the reason.
; CHECK-LABEL: @not_for_good(
; CHECK:       #dbg_value(i1 poison,
; LATER-LABEL: @not_for_good(
; LATER-NOT:   poison
; LATER:       #dbg_value(ptr %p,
define void @not_for_good(ptr %p) !dbg !60 {
  %slot = alloca i64
  %dead = add i64 0, 0
    #dbg_value(i64 0, !62, !DIExpression(), !61)
  %v = load i64, ptr %p
  store i64 %v, ptr %slot
    #dbg_value(ptr %p, !62, !DIExpression(), !61)
  ret void
}

@cells = global [8 x i64] zeroinitializer

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "t.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = distinct !DISubprogram(name: "only_assignment", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 1, scope: !10)
!12 = !DILocalVariable(name: "x", scope: !10, type: !4)
!20 = distinct !DISubprogram(name: "reassignment", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 1, scope: !20)
!22 = !DILocalVariable(name: "x", scope: !20, type: !4)
!30 = distinct !DISubprogram(name: "still_used", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 1, scope: !30)
!32 = !DILocalVariable(name: "x", scope: !30, type: !4)
!40 = distinct !DISubprogram(name: "used_again_alike", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!41 = !DILocation(line: 1, scope: !40)
!42 = !DILocalVariable(name: "x", scope: !40, type: !4)
!50 = distinct !DISubprogram(name: "global", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!51 = !DILocation(line: 1, scope: !50)
!52 = !DILocalVariable(name: "x", scope: !50, type: !4)
!60 = distinct !DISubprogram(name: "not_for_good", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!61 = !DILocation(line: 1, scope: !60)
!62 = !DILocalVariable(name: "x", scope: !60, type: !4)
