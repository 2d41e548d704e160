; After threading, %tag is one value on each path, and no phi merges the two. It must not become the one that is left.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -S -passes=jump-threading | FileCheck %s

; CHECK:      none:
; CHECK-NEXT: #dbg_value(i32 %x,
; CHECK:      some:
; CHECK-NEXT: #dbg_value(i32 poison,
define i32 @f(i1 %c, i32 %x) !dbg !3 {
entry:
  br i1 %c, label %other, label %test
other:
  br label %test
test:
  %tag = phi i32 [ 1, %entry ], [ %x, %other ]
  switch i32 %tag, label %some [ i32 0, label %none ]
none:
    #dbg_value(i32 %tag, !7, !DIExpression(), !6)
  ret i32 0
some:
    #dbg_value(i32 %tag, !7, !DIExpression(), !6)
  ret i32 1
}
