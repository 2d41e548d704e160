; A value that dies in a copy is followed there. A truncation is no copy.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=schedule | FileCheck %s

; CHECK:      %copy = freeze
; CHECK-NEXT: #dbg_value(i32 %copy,
; CHECK-NOT:  #dbg_value(i8
declare void @probe()
declare i32 @make()

define i8 @f(ptr %p) !dbg !3 {
  %first = call i32 @make(), !dbg !6
    #dbg_value(i32 %first, !7, !DIExpression(), !6)
  %copy = freeze i32 %first
  %second = call i32 @make(), !dbg !6
    #dbg_value(i32 %second, !8, !DIExpression(), !6)
  %low = trunc i32 %second to i8
  call void @probe(), !dbg !6
  store i32 %copy, ptr %p
  ret i8 %low
}
