; llc moves what sets the flags down to the branch, past any call.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dce | FileCheck %s

; CHECK:      #dbg_value({{.*}} poison,
; CHECK-NEXT: %masked = and
; CHECK-NEXT: #dbg_value({{.*}} poison,
; CHECK-NEXT: %any = icmp
; CHECK-NEXT: #dbg_value(i32 1,
; CHECK-NEXT: #dbg_value({{.*}} poison,
; CHECK-NEXT: call void @probe()
; With no call between, both stay.
; CHECK:      #dbg_value(i32 2,
; CHECK-NEXT: %low = and
; CHECK-NEXT: #dbg_value(i32 %low,
declare void @probe()

define void @f(i32 %x) !dbg !3 {
entry:
  %dead = add i32 %x, 1
    #dbg_value(i32 1, !7, !DIExpression(), !6)
  %masked = and i32 %x, 12
    #dbg_value(i32 %masked, !8, !DIExpression(), !6)
  %any = icmp ne i32 %masked, 0
  call void @probe(), !dbg !6
  br i1 %any, label %more, label %done
more:
    #dbg_value(i32 2, !7, !DIExpression(), !6)
  %low = and i32 %x, 3
    #dbg_value(i32 %low, !8, !DIExpression(), !6)
  %some = icmp ne i32 %low, 0
  br i1 %some, label %last, label %done
last:
  call void @probe(), !dbg !6
  br label %done
done:
  ret void
}
