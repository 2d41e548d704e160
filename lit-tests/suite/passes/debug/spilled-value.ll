; `llc -O0` misplaces the records of a value that it spills, unless they are lists.
; RUN: mini-opt %s -passes=dce | FileCheck %s

; The first record would be repeated at the end of the block.
; CHECK-LABEL: @superseded(
; CHECK:       #dbg_value(!DIArgList(i64 %v), {{.*}}, !DIExpression(DW_OP_LLVM_arg, 0),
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

; CHECK-LABEL: @never_spilled(
; CHECK:       #dbg_value(i64 %v,
define void @never_spilled(ptr %p, ptr %q) !dbg !20 {
  %dead = add i64 0, 0
  %v = load i64, ptr %p
    #dbg_value(i64 %v, !22, !DIExpression(), !21)
  store i64 %v, ptr %q
    #dbg_value(i64 0, !22, !DIExpression(), !21)
  br label %next
next:
  ret void
}

; Instruction selection makes one value of %v and %w.
; CHECK-LABEL: @twin_is_spilled(
; CHECK:       #dbg_value(!DIArgList(i64 %v),
define i64 @twin_is_spilled(i64 %i, ptr %q) !dbg !30 {
  %dead = add i64 0, 0
  %v = mul i64 %i, 3
    #dbg_value(i64 %v, !32, !DIExpression(), !31)
  store i64 %v, ptr %q
    #dbg_value(i64 0, !32, !DIExpression(), !31)
  %w = mul i64 %i, 3
  br label %next
next:
  ret i64 %w
}

; x's record would be repeated before the call. y has no earlier value to hide.
; CHECK-LABEL: @assigned_later(
; CHECK:       call
; CHECK-NEXT:  #dbg_value(!DIArgList(i64 %v),
; CHECK-NEXT:  #dbg_value(i64 %v,
; CHECK:       last:
; CHECK-NEXT:  #dbg_value(i64 %v,
; CHECK-NEXT:  ret
define i64 @assigned_later(i1 %c) !dbg !40 {
entry:
  %dead = add i64 0, 0
    #dbg_value(i64 0, !42, !DIExpression(), !41)
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %v = phi i64 [ 1, %entry ], [ 2, %other ]
  call void @probe()
    #dbg_value(i64 %v, !42, !DIExpression(), !41)
    #dbg_value(i64 %v, !43, !DIExpression(), !41)
  br label %last
last:
  ret i64 %v
}

; The phi's copy of %v is spilled. Only a computation on %v goes wrong then.
; CHECK-LABEL: @copied(
; CHECK:       #dbg_value(!DIArgList(i64 %v),
; CHECK-NEXT:  #dbg_value(i64 %v,
define i64 @copied(ptr %p) !dbg !50 {
entry:
  %dead = add i64 0, 0
  %v = load i64, ptr %p
    #dbg_value(i64 %v, !52, !DIExpression(DW_OP_plus_uconst, 1, DW_OP_stack_value), !51)
    #dbg_value(i64 %v, !53, !DIExpression(), !51)
  br label %next
next:
  %w = phi i64 [ %v, %entry ]
  ret i64 %w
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
!10 = distinct !DISubprogram(name: "superseded", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 1, scope: !10)
!12 = !DILocalVariable(name: "x", scope: !10, type: !4)
!20 = distinct !DISubprogram(name: "never_spilled", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 1, scope: !20)
!22 = !DILocalVariable(name: "x", scope: !20, type: !4)
!30 = distinct !DISubprogram(name: "twin_is_spilled", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 1, scope: !30)
!32 = !DILocalVariable(name: "x", scope: !30, type: !4)
!40 = distinct !DISubprogram(name: "assigned_later", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!41 = !DILocation(line: 1, scope: !40)
!42 = !DILocalVariable(name: "x", scope: !40, type: !4)
!43 = !DILocalVariable(name: "y", scope: !40, type: !4)
!50 = distinct !DISubprogram(name: "copied", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!51 = !DILocation(line: 1, scope: !50)
!52 = !DILocalVariable(name: "x", scope: !50, type: !4)
!53 = !DILocalVariable(name: "y", scope: !50, type: !4)
