; The debug info that the failure needs stays, and the rest goes.
; RUN: cat %s %S/../Inputs/debug-tail.ll | faulty-opt reduce -passes=lcssa,wrong-salvage,adce -o %t.ll
; RUN: FileCheck %s --implicit-check-not='name: "a"' --implicit-check-not=mul < %t.ll
; RUN: exits 2 faulty-opt %t.ll -passes=wrong-salvage -check=ir,variables

; CHECK:      -passes=wrong-salvage -check=ir,variables
; CHECK:      define void @f(i32 %x) !dbg
; CHECK-NEXT: %third = sdiv i32 %{{.*}}, 3
; CHECK-NEXT: #dbg_value(i32 %third,
; CHECK:      !DILocalVariable(name: "b"

declare void @probe()

define void @f(i32 %x, i32 %spare) !dbg !3 {
  %noise = mul i32 %spare, 5
    #dbg_value(i32 %noise, !7, !DIExpression(), !6)
  %third = sdiv i32 %x, 3
    #dbg_value(i32 %third, !8, !DIExpression(), !6)
  call void @probe(), !dbg !6
  call void @probe(), !dbg !6
  ret void, !dbg !6
}
