; Records of every kind are kept, and calls of llvm.dbg.* and typed pointers are read as LLVM 22 reads them.
; RUN: cat %s %S/../Inputs/debug-tail.ll | mini-opt | FileCheck %s --implicit-check-not=@llvm.dbg

; CHECK-LABEL: define void @f(i32 %x, ptr %p, ptr addrspace(1) %q)
; CHECK-NEXT:  #dbg_declare(ptr %p, [[A:![0-9]+]], !DIExpression(), [[AT:![0-9]+]])
; CHECK-NEXT:  #dbg_value(!DIArgList(i32 %x, i32 1), [[B:![0-9]+]], !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), [[AT]])
; CHECK-NEXT:  #dbg_declare_value(i32 %x, [[B]], !DIExpression(), [[AT]])
; CHECK-NEXT:  store i32 %x, ptr %p, align 4, !DIAssignID [[ID:![0-9]+]]
; CHECK-NEXT:  #dbg_assign(i32 %x, [[A]], !DIExpression(), [[ID]], ptr %p, !DIExpression(), [[AT]])
; CHECK-NEXT:  #dbg_label({{![0-9]+}}, [[AT]])
; CHECK-NEXT:  #dbg_value(!{}, [[B]], !DIExpression(DW_OP_LLVM_fragment, 0, 8), [[AT]])
; CHECK:       !DILabel(scope: {{.*}}, name: "out"
define void @f(i32 %x, i32* %p, void (i8*)* addrspace(1)* %q) !dbg !3 {
  call void @llvm.dbg.declare(metadata i32* %p, metadata !7, metadata !DIExpression()), !dbg !6
  tail call void @llvm.dbg.value(metadata !DIArgList(i32 %x, i32 1), metadata !8, metadata !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value)), !dbg !6
    #dbg_declare_value(i32 %x, !8, !DIExpression(), !6)
  store i32 %x, i32* %p, !DIAssignID !20
    #dbg_assign(i32 %x, !7, !DIExpression(), !20, ptr %p, !DIExpression(), !6)
    #dbg_label(!21, !6)
    #dbg_value(!{}, !8, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !6)
  ret void
}

declare void @llvm.dbg.declare(metadata, metadata, metadata)

!20 = distinct !DIAssignID()
!21 = !DILabel(scope: !3, name: "out", file: !1, line: 3)
