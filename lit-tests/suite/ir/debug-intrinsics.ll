; -debug-format=intrinsics writes calls that read back as the same records.
; RUN: cat %s %S/../Inputs/debug-tail.ll | mini-opt -o %t.records
; RUN: mini-opt %t.records -debug-format=intrinsics -o %t.calls
; RUN: FileCheck %s --implicit-check-not=#dbg_ < %t.calls
; RUN: mini-opt %t.calls | diff - %t.records

; CHECK:      call void @llvm.dbg.declare(metadata ptr %p, metadata [[A:![0-9]+]], metadata !DIExpression()), !dbg [[AT:![0-9]+]]
; CHECK:      %y = phi
; CHECK-NEXT: %z = phi
; CHECK-NEXT: call void @llvm.dbg.value(metadata !DIArgList(i32 %y, i32 %z), metadata [[B:![0-9]+]], metadata !DIExpression(DW_OP_LLVM_arg, 0,
; CHECK-NEXT: store i32 %x, ptr %p, align 4, !DIAssignID [[ID:![0-9]+]]
; CHECK-NEXT: call void @llvm.dbg.assign(metadata i32 %x, metadata [[B]], metadata !DIExpression(), metadata [[ID]], metadata ptr %p, metadata !DIExpression()), !dbg [[AT]]
; CHECK-NEXT: call void @llvm.dbg.label(metadata {{![0-9]+}}), !dbg [[AT]]
; CHECK-NEXT: call void @llvm.dbg.value(metadata !{}, metadata [[B]],
; CHECK:      declare void @llvm.dbg.assign(metadata, metadata, metadata, metadata, metadata, metadata)
; CHECK:      declare void @llvm.dbg.declare(metadata, metadata, metadata)
; CHECK:      declare void @llvm.dbg.label(metadata)
; CHECK:      declare void @llvm.dbg.value(metadata, metadata, metadata)

; RUN: sed s/dbg_declare/dbg_declare_value/ %t.records | exits 1 mini-opt -debug-format intrinsics 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: LLVM has no intrinsic for the module's #dbg_declare_value records
define void @f(i32 %x, ptr %p) !dbg !3 {
entry:
    #dbg_declare(ptr %p, !7, !DIExpression(), !6)
  br label %next
next:
  %y = phi i32 [ %x, %entry ]
  %z = phi i32 [ 1, %entry ]
    #dbg_value(!DIArgList(i32 %y, i32 %z), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !6)
  store i32 %x, ptr %p, !DIAssignID !20
    #dbg_assign(i32 %x, !8, !DIExpression(), !20, ptr %p, !DIExpression(), !6)
    #dbg_label(!21, !6)
    #dbg_value(!{}, !8, !DIExpression(), !6)
  ret void
}

!20 = distinct !DIAssignID()
!21 = !DILabel(scope: !3, name: "out", file: !1, line: 3)
