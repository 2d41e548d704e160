; An assignment follows the pieces of its store; one whose store is gone keeps its value.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=sroa | FileCheck %s --implicit-check-not=#dbg_assign

; CHECK:      #dbg_value(i32 5, {{![0-9]+}}, !DIExpression(),
; CHECK-NEXT: call void @stop()
; CHECK-DAG:  #dbg_value(i32 0, [[PAIR:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32),
; CHECK-DAG:  #dbg_value(i32 0, {{![0-9]+}}, !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK:      call void @stop()
; CHECK-NEXT: #dbg_value(i32 7, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
define i32 @f() !dbg !3 {
  %pair = alloca [12 x i8], align 4, !DIAssignID !20
    #dbg_assign(i1 poison, !9, !DIExpression(), !20, ptr %pair, !DIExpression(), !6)
    #dbg_assign(i32 5, !7, !DIExpression(), !21, ptr %pair, !DIExpression(DW_OP_plus_uconst, 8), !6)
  call void @stop(), !dbg !6
  call void @llvm.memset.p0.i64(ptr %pair, i8 0, i64 8, i1 false), !DIAssignID !22
    #dbg_assign(i1 poison, !9, !DIExpression(), !22, ptr %pair, !DIExpression(), !6)
  call void @stop(), !dbg !6
  %high = getelementptr i8, ptr %pair, i64 4
  store i32 7, ptr %high, !DIAssignID !23
    #dbg_assign(i32 7, !9, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !23, ptr %high, !DIExpression(), !6)
  %low = load i32, ptr %pair
  ret i32 %low, !dbg !6
}

declare void @stop()

!20 = distinct !DIAssignID()
!21 = distinct !DIAssignID()
!22 = distinct !DIAssignID()
!23 = distinct !DIAssignID()
