; While half of `pair` is in a register, that half follows the register and the other stays in memory.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=licm | FileCheck %s --implicit-check-not=#dbg_declare

; CHECK:      #dbg_value(ptr %pair, [[PAIR:![0-9]+]], !DIExpression(DW_OP_deref, DW_OP_LLVM_fragment, 0, 32),
; CHECK:      #dbg_value(i32 %high.promoted, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK:      [[PHI:%.*]] = phi i32
; CHECK-NEXT: #dbg_value(i32 [[PHI]], [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK-NEXT: %next = add
; CHECK-NEXT: #dbg_value(i32 %next, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK:      store i32 %next.lcssa, ptr %high
; CHECK-NEXT: #dbg_value(ptr %pair, [[PAIR]], !DIExpression(DW_OP_plus_uconst, 4, DW_OP_deref, DW_OP_LLVM_fragment, 32, 32),
define i64 @f(i1 %c) !dbg !3 {
entry:
  %pair = alloca i64, align 8
    #dbg_declare(ptr %pair, !9, !DIExpression(), !6)
  store i64 0, ptr %pair
  %high = getelementptr i8, ptr %pair, i64 4
  br label %loop
loop:
  %x = load i32, ptr %high
  %next = add i32 %x, 1
  store i32 %next, ptr %high
  br i1 %c, label %loop, label %done
done:
  %both = load i64, ptr %pair
  ret i64 %both
}
