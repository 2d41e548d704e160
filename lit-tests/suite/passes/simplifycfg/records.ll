; %second is absorbed. What it assigned holds where only it led, and ends at the join. So does what the empty arm assigned.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -S -passes=simplifycfg | FileCheck %s

; CHECK:      work:
; CHECK-NEXT: #dbg_value(i32 2, [[A:![0-9]+]],
; CHECK:      done:
; CHECK-DAG:  #dbg_value(i1 poison, [[A]],
; CHECK-DAG:  #dbg_value(i1 poison, [[B:![0-9]+]],
; CHECK:      ret void
; CHECK-DAG:  [[A]] = !DILocalVariable(name: "a"
; CHECK-DAG:  [[B]] = !DILocalVariable(name: "b"
define void @f(i1 %c, i1 %d, i1 %e, ptr %p) !dbg !3 {
entry:
    #dbg_value(i32 1, !7, !DIExpression(), !6)
    #dbg_value(i32 1, !8, !DIExpression(), !6)
  br i1 %c, label %second, label %done
second:
    #dbg_value(i32 2, !7, !DIExpression(), !6)
  br i1 %d, label %work, label %done
work:
  store volatile i32 0, ptr %p
  br i1 %e, label %empty, label %done
empty:
    #dbg_value(i32 3, !8, !DIExpression(), !6)
  br label %done
done:
  ret void
}
