; What the vanished arm assigned is unavailable afterwards. What it did not assign is untouched.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=adce | FileCheck %s --implicit-check-not=#dbg

; CHECK:      #dbg_value(i32 1, [[B:![0-9]+]],
; CHECK:      #dbg_value(i1 poison, [[A:![0-9]+]],
; CHECK-NEXT: br label %join
; CHECK:      [[B]] = !DILocalVariable(name: "b"
; CHECK:      [[A]] = !DILocalVariable(name: "a"
define void @f(i1 %c) !dbg !3 {
entry:
    #dbg_value(i32 1, !8, !DIExpression(), !6)
  br i1 %c, label %then, label %join
then:
    #dbg_value(i32 2, !7, !DIExpression(), !6)
  br label %join
join:
  ret void
}
