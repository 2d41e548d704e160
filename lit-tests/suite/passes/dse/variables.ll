; While a store is missed, its part of the variable has the stored value; once overwritten, it is in memory again.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dse | FileCheck %s --implicit-check-not=#dbg_declare

; CHECK:      #dbg_value(ptr %pair, [[PAIR:![0-9]+]], !DIExpression(DW_OP_deref, DW_OP_LLVM_fragment, 0, 32),
; CHECK:      call void @use(ptr %pair)
; CHECK-NEXT: #dbg_value(i32 1, [[PAIR]], !DIExpression(DW_OP_LLVM_fragment, 32, 32),
; CHECK-NEXT: call void @stop()
; CHECK-NEXT: store i32 2, ptr %high
; CHECK-NEXT: #dbg_value(ptr %pair, [[PAIR]], !DIExpression(DW_OP_plus_uconst, 4, DW_OP_deref, DW_OP_LLVM_fragment, 32, 32),
define void @f() !dbg !3 {
  %pair = alloca i64
  %high = getelementptr i8, ptr %pair, i64 4
    #dbg_declare(ptr %pair, !9, !DIExpression(), !6)
  store i64 0, ptr %pair
  call void @use(ptr %pair), !dbg !6
  store i32 1, ptr %high
  call void @stop(), !dbg !6
  store i32 2, ptr %high
  call void @use(ptr %pair), !dbg !6
  ret void, !dbg !6
}

declare void @use(ptr)
declare void @stop() nounwind willreturn memory(inaccessiblemem: readwrite)
