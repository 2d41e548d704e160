; Rebuilt records name what the back end keeps: a pointer that walks a global rather than the global itself.
; RUN: mini-opt %s -passes=loop-reduce | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @f(
; CHECK:       #dbg_value(!DIArgList(i64 %lsr.iv{{[0-9]*}}, ptr %lsr.iv{{[0-9]*}}),
; Nothing walks this one.
; CHECK:       #dbg_value(!DIArgList(ptr @other, i64 %lsr.iv{{[0-9]*}}),
define void @f(i64 %n) !dbg !10 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr [7 x i32], ptr @cells, i64 %i
    #dbg_value(ptr %p, !12, !DIExpression(), !11)
    #dbg_value(!DIArgList(ptr @other, i64 %i), !13, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !11)
  store i32 0, ptr %p
  call void @use(i64 %i)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @use(i64)

@cells = global [64 x [7 x i32]] zeroinitializer
@other = global [64 x i8] zeroinitializer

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
