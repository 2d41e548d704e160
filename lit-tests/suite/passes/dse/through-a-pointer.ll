; A deleted store through a loaded pointer may have been to any variable that has escaped, and to no other.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dse | FileCheck %s

; CHECK:      #dbg_value(ptr %a, [[A:![0-9]+]], !DIExpression(DW_OP_deref),
; CHECK-NEXT: #dbg_declare(ptr %b,
; CHECK:      %p = load
; CHECK-NEXT: #dbg_value(i1 poison, [[A]],
; CHECK-NEXT: call void @stop()
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-NEXT: #dbg_value(ptr %a, [[A]], !DIExpression(DW_OP_deref),
@slot = global ptr null

define i32 @f() !dbg !3 {
  %a = alloca i32
  %b = alloca i32
    #dbg_declare(ptr %a, !7, !DIExpression(), !6)
    #dbg_declare(ptr %b, !8, !DIExpression(), !6)
  store i32 0, ptr %a
  store ptr %a, ptr @slot
  %p = load ptr, ptr @slot
  store i32 1, ptr %p
  call void @stop(), !dbg !6
  store i32 2, ptr %p
  %value = load i32, ptr %a
  store ptr null, ptr @slot
  ret i32 %value, !dbg !6
}

declare void @stop() nounwind willreturn memory(inaccessiblemem: readwrite)
