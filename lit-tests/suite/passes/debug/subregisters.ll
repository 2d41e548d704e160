; LLVM masks every operand that an expression pushes after one in part of a register.
; RUN: mini-opt %s -passes=dce | FileCheck %s

; CHECK-LABEL: @reordered(
; CHECK-NEXT:  !DIExpression(DW_OP_LLVM_arg, 1, DW_OP_LLVM_arg, 0, DW_OP_swap, DW_OP_minus, DW_OP_stack_value)
; CHECK-NEXT:  !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value)
define void @reordered(i32 %narrow, i64 %wide) !dbg !10 {
  %dead = add i64 0, 0
    #dbg_value(!DIArgList(i32 %narrow, i64 %wide), !12, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !11)
    #dbg_value(!DIArgList(i64 %wide, i32 %narrow), !13, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_minus, DW_OP_stack_value), !11)
  ret void
}

; No order will do, but an int does not need the bits that are lost.
; CHECK-LABEL: @interleaved(
; CHECK-NEXT:  #dbg_value(i1 poison,
; CHECK-NEXT:  #dbg_value(!DIArgList(
define void @interleaved(i32 %narrow, i64 %wide) !dbg !20 {
  %dead = add i64 0, 0
    #dbg_value(!DIArgList(i64 %wide, i32 %narrow), !22, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_xor, DW_OP_mul, DW_OP_stack_value), !21)
    #dbg_value(!DIArgList(i64 %wide, i32 %narrow), !24, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_xor, DW_OP_mul, DW_OP_stack_value), !21)
  ret void
}

; The back end would fold the first address, and salvage it with the index first.
; CHECK-LABEL: @folded(
; CHECK:       #dbg_value(!DIArgList(ptr @cells, i64 %i),
; CHECK:       #dbg_value(ptr %kept,
define ptr @folded(i64 %i) !dbg !30 {
  %dead = add i64 0, 0
  %folded = getelementptr i8, ptr @cells, i64 %i
    #dbg_value(ptr %folded, !32, !DIExpression(), !31)
  store i8 0, ptr %folded
  %kept = getelementptr i16, ptr @cells, i64 %i
    #dbg_value(ptr %kept, !33, !DIExpression(), !31)
  ret ptr %kept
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
!10 = distinct !DISubprogram(name: "reordered", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 1, scope: !10)
!12 = !DILocalVariable(name: "x", scope: !10, type: !4)
!13 = !DILocalVariable(name: "y", scope: !10, type: !4)
!20 = distinct !DISubprogram(name: "interleaved", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!21 = !DILocation(line: 1, scope: !20)
!22 = !DILocalVariable(name: "x", scope: !20, type: !4)
!24 = !DILocalVariable(name: "n", scope: !20, type: !5)
!30 = distinct !DISubprogram(name: "folded", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 1, scope: !30)
!32 = !DILocalVariable(name: "x", scope: !30, type: !4)
!33 = !DILocalVariable(name: "y", scope: !30, type: !4)
