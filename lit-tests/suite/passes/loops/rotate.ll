; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=loop-rotate | FileCheck %s
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes='loop-rotate<max-header-size=1>' | not grep lr.ph

declare void @use(i32)
declare i1 @together() convergent

; The variable is restated on every path: in the guard, in the new header and at the exit.
; CHECK-LABEL: @f(
; CHECK:       #dbg_value(i32 0, [[I:![0-9]+]],
; CHECK-NEXT:  [[GUARD:%.*]] = icmp slt i32 0, %n, !dbg
; CHECK-NEXT:  br i1 [[GUARD]], label %body.lr.ph, label %done
; CHECK:       body:
; CHECK-NEXT:  [[PHI:%.*]] = phi i32 [ 0, %body.lr.ph ], [ %next, %body ]
; CHECK-NEXT:  #dbg_value(i32 [[PHI]], [[I]],
; CHECK-NEXT:  #dbg_value(i32 [[PHI]], [[B:![0-9]+]],
; CHECK-NEXT:  call void @use(i32 [[PHI]])
; CHECK:       #dbg_value(i32 %next, [[I]],
; CHECK-NEXT:  %more = icmp slt i32 %next, %n
; CHECK-NEXT:  br i1 %more, label %body, label %test.done_crit_edge
; CHECK:       %i.lcssa = phi i32 [ %i.lcssa{{[0-9]+}}, %test.done_crit_edge ], [ 0, %entry ]
; CHECK-NEXT:  #dbg_value(i32 %i.lcssa, [[I]],
define i32 @f(i32 %n) !dbg !3 {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
    #dbg_value(i32 %i, !7, !DIExpression(), !6)
  %more = icmp slt i32 %i, %n, !dbg !6
  br i1 %more, label %body, label %done
body:
    #dbg_value(i32 %i, !8, !DIExpression(), !6)
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %test
done:
  ret i32 %i
}

; CHECK-LABEL: @always_entered(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br label %body
define void @always_entered() {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 10
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

; CHECK-LABEL: @convergent(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br label %test
define void @convergent() {
entry:
  br label %test
test:
  %more = call i1 @together()
  br i1 %more, label %body, label %done
body:
  br label %test
done:
  ret void
}
