; Each piece carries its fragment of the variable, and a variable that a piece holds whole has no fragment.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=sroa | FileCheck %s

; CHECK:      [[HIGH:%.*]] = alloca [4 x i8]
; CHECK:      #dbg_declare(ptr [[HIGH]], [[PAIR:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK:      call void @llvm.memset
; CHECK-NEXT: #dbg_value(i32 %x, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 0, 32),
; CHECK-NEXT: #dbg_value(i32 7, {{![0-9]+}}, !DIExpression(),
define i32 @f(i32 %x, i64 %length) !dbg !3 {
  %frame = alloca [12 x i8], align 4
  %pair = getelementptr i8, ptr %frame, i64 4
  %high = getelementptr i8, ptr %frame, i64 8
    #dbg_declare(ptr %frame, !7, !DIExpression(), !6)
    #dbg_declare(ptr %pair, !9, !DIExpression(), !6)
  call void @llvm.memset.p0.i64(ptr %high, i8 0, i64 %length, i1 false)
  store i32 %x, ptr %pair
  store i32 7, ptr %frame
  %value = load i32, ptr %pair
  ret i32 %value, !dbg !6
}
