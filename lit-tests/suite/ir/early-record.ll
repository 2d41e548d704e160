; LLVM tolerates a record that names a value before its definition. Reading and writing keeps it; any pass ends it.
; RUN: cat %s %S/../Inputs/debug-tail.ll | mini-opt -passes=verify | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: cat %s %S/../Inputs/debug-tail.ll | mini-opt -passes=dce | FileCheck %s --check-prefixes=CHECK,ENDED

; KEPT:       #dbg_value(i32 %y,
; ENDED:      #dbg_value(i32 poison,
; CHECK-NEXT: %y = add
; CHECK-NEXT: #dbg_value(i32 %y,
define i32 @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %y, !7, !DIExpression(), !6)
  %y = add i32 %x, 1
    #dbg_value(i32 %y, !8, !DIExpression(), !6)
  ret i32 %y
}
