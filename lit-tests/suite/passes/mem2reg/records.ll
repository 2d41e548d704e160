; A variable follows its stores. At a join it takes the phi, or ends if there is none and the paths disagree.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=mem2reg | FileCheck %s --implicit-check-not=#dbg

; CHECK:      #dbg_value(i32 1, [[A:![0-9]+]],
; CHECK-NEXT: #dbg_value(i32 1, [[B:![0-9]+]],
; CHECK-NEXT: #dbg_value(i64 9, [[PAIR:![0-9]+]],
; CHECK:      then:
; CHECK-NEXT: #dbg_value(i32 2, [[A]],
; CHECK-NEXT: #dbg_value(i32 3, [[B]],
; CHECK-NEXT: #dbg_value(i64 9, [[PAIR]],
; CHECK:      %a.0 = phi
; CHECK-DAG:  #dbg_value(i32 %a.0, [[A]],
; CHECK-DAG:  #dbg_value(i1 poison, [[B]],
define i32 @f(i1 %c) !dbg !3 {
entry:
  %a = alloca i32
  %b = alloca i32
  %same = alloca i64
    #dbg_declare(ptr %a, !7, !DIExpression(), !6)
    #dbg_declare(ptr %b, !8, !DIExpression(), !6)
    #dbg_declare(ptr %same, !9, !DIExpression(), !6)
  store i32 1, ptr %a
  store i32 1, ptr %b
  store i64 9, ptr %same
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %a
  store i32 3, ptr %b
  store i64 9, ptr %same
  br label %join
join:
  %v = load i32, ptr %a, !dbg !6
  ret i32 %v, !dbg !6
}
