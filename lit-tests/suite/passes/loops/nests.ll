; RUN: mini-opt %s -passes=loop-simplify | FileCheck %s

declare i1 @decide(i32)
declare i1 @together(i32) convergent

; The edge that leaves %n unchanged becomes a loop of its own.
; CHECK-LABEL: @separated(
; CHECK:       head.outer:
; CHECK-NEXT:  %n.ph = phi
; CHECK:       head:
; CHECK-NEXT:  call i1 @decide(i32 %n.ph)
define void @separated() {
entry:
  br label %head
head:
  %n = phi i32 [ 0, %entry ], [ %n, %head ], [ %next, %step ]
  %again = call i1 @decide(i32 %n)
  br i1 %again, label %head, label %step
step:
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %head, label %done
done:
  ret void
}

; CHECK-LABEL: @convergent(
; CHECK-NOT:   head.outer
; CHECK:       head.backedge:
define void @convergent() convergent {
entry:
  br label %head
head:
  %n = phi i32 [ 0, %entry ], [ %n, %head ], [ %next, %step ]
  %again = call i1 @together(i32 %n)
  br i1 %again, label %head, label %step
step:
  %next = add i32 %n, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %head, label %done
done:
  ret void
}

; The inner loop's exit is outside the outer loop too, so that needs one of its own.
; CHECK-LABEL: @shared_exit(
; CHECK:       br i1 %a, label %inner.preheader, label %done.loopexit1
; CHECK:       br i1 %b, label %done.loopexit, label %latch
; CHECK:       outer.loopexit:
; CHECK-NEXT:  br label %outer, !llvm.loop
define void @shared_exit() {
entry:
  br label %body
body:
  %a = call i1 @decide(i32 0)
  br i1 %a, label %inner, label %done
inner:
  %b = call i1 @decide(i32 1)
  br i1 %b, label %done, label %latch
latch:
  %c = call i1 @decide(i32 2)
  br i1 %c, label %inner, label %body
done:
  br label %outer
outer:
  %d = call i1 @decide(i32 3)
  br i1 %d, label %test, label %end
test:
  %e = call i1 @decide(i32 4)
  br i1 %e, label %spin, label %outer, !llvm.loop !0
spin:
  br label %test
end:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
