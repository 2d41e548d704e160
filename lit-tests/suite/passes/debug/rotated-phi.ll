; Rotation leaves a header's phi with the latch's value alone, which is wrong for the first iteration.
; RUN: mini-opt %s -passes=loop-rotate | FileCheck %s

; CHECK-LABEL: @f(
; CHECK:       body:
; CHECK:       #dbg_value(i64 poison,
; CHECK-NEXT:  #dbg_value(i64 %i{{[0-9]+}},
define void @f(i64 %n) !dbg !10 {
entry:
  br label %header
header:
  %unused = phi i64 [ 3, %entry ], [ 7, %body ]
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %exit
body:
    #dbg_value(i64 %unused, !12, !DIExpression(), !11)
    #dbg_value(i64 %i, !13, !DIExpression(), !11)
  call void @probe()
  %next = add i64 %i, 1
  br label %header
exit:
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
!10 = distinct !DISubprogram(name: "f", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 1, scope: !10)
!12 = !DILocalVariable(name: "x", scope: !10, type: !4)
!13 = !DILocalVariable(name: "y", scope: !10, type: !4)
