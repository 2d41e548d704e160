; llc drops a record whose operand its block cannot name, and the variable's previous value would stay.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dce | FileCheck %s

; CHECK:      then:
; CHECK-NEXT: #dbg_value({{.*}} poison,
; CHECK-NEXT: #dbg_value(i32 %exported,
declare void @use(i32)

define void @f(i32 %x, i32 %y) !dbg !3 {
entry:
    #dbg_value(i32 0, !7, !DIExpression(), !6)
    #dbg_value(i32 0, !8, !DIExpression(), !6)
  %dead = add i32 %x, 1
  %local = mul i32 %x, %y
  %exported = udiv i32 %x, %y
  %small = icmp ult i32 %local, 9
  br i1 %small, label %then, label %done
then:
    #dbg_value(i32 %local, !7, !DIExpression(), !6)
    #dbg_value(i32 %exported, !8, !DIExpression(), !6)
  call void @use(i32 %exported), !dbg !6
  br label %done
done:
  ret void
}
