; Once a store to a variable is deleted, the stores that remain no longer tell its value.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dse,gvn,sroa | FileCheck %s

; CHECK:     define i32 @f(
; CHECK-NOT: #dbg_value(i32 %x
; CHECK:     ret i32 %x
define i32 @f(i32 %x) !dbg !3 {
  %a = alloca i32
    #dbg_declare(ptr %a, !7, !DIExpression(), !6)
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 4, i1 false)
  call void @stop(), !dbg !6
  store i32 %x, ptr %a
  %value = load i32, ptr %a
  call void @llvm.memset.p0.i64(ptr %a, i8 2, i64 4, i1 false)
  ret i32 %value, !dbg !6
}

declare void @stop() nounwind willreturn memory(inaccessiblemem: readwrite)
