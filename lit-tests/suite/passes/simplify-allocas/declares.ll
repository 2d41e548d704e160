; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=simplify-allocas | FileCheck %s

; CHECK: %raw = alloca i8, i64 16
; CHECK: #dbg_declare(ptr %raw, {{![0-9]+}}, !DIExpression(),
; CHECK: #dbg_declare(ptr %raw, {{![0-9]+}}, !DIExpression(DW_OP_plus_uconst, 12),
; A narrowed address and a variable offset lead elsewhere.
; CHECK: #dbg_declare(ptr %narrowed,
; CHECK: #dbg_declare(ptr %moving,
define void @f(i64 %i) !dbg !3 {
  %raw = alloca [4 x i32]
  %view = bitcast ptr %raw to ptr
    #dbg_declare(ptr %view, !7, !DIExpression(), !6)
  %second = getelementptr i32, ptr %view, i64 1
  %bits = ptrtoint ptr %second to i64
  %further = add i64 %bits, 4
  %third = inttoptr i64 %further to ptr
    #dbg_declare(ptr %third, !8, !DIExpression(DW_OP_plus_uconst, 4), !6)
  %low = ptrtoint ptr %raw to i32
  %narrowed = inttoptr i32 %low to ptr
    #dbg_declare(ptr %narrowed, !9, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !6)
  %moving = getelementptr i32, ptr %raw, i64 %i
    #dbg_declare(ptr %moving, !9, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !6)
  ret void
}
