; Each piece carries its fragment of the variable, and a variable that a piece holds whole has no fragment.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=sroa | FileCheck %s

; CHECK:      [[LOW:%.*]] = alloca [4 x i8]
; CHECK:      #dbg_declare(ptr [[LOW]], [[PAIR:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 32),
; CHECK:      store atomic i32 %x
; CHECK-NEXT: #dbg_value(i32 %y, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK-NEXT: #dbg_value(i32 7, {{![0-9]+}}, !DIExpression(),
define i32 @f(i32 %x, i32 %y) !dbg !3 {
  %frame = alloca [12 x i8], align 4
  %high = getelementptr i8, ptr %frame, i64 4
  %a = getelementptr i8, ptr %frame, i64 8
    #dbg_declare(ptr %frame, !9, !DIExpression(), !6)
    #dbg_declare(ptr %a, !7, !DIExpression(), !6)
  store atomic i32 %x, ptr %frame release, align 4
  store i32 %y, ptr %high
  store i32 7, ptr %a
  %value = load i32, ptr %high
  ret i32 %value, !dbg !6
}
