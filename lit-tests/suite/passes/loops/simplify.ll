; RUN: mini-opt %s -passes=loop-simplify | FileCheck %s

; CHECK-LABEL: @ragged(
; CHECK:       loop.preheader:
; CHECK-NEXT:  %i.ph = phi i32 [ 0, %entry ], [ 1, %side ]
; CHECK:       %i = phi i32 [ %i.ph, %loop.preheader ], [ %next, %loop.backedge ]
; CHECK:       loop.backedge:
; CHECK-NEXT:  br label %loop, !llvm.loop
; CHECK:       done.loopexit:
define void @ragged(i1 %c) {
entry:
  br i1 %c, label %loop, label %side
side:
  br i1 %c, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %side ], [ %next, %loop ], [ %next, %tail ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %tail, !llvm.loop !0
tail:
  br i1 %c, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

; CHECK-LABEL: @shared_pad(
; CHECK:       pad.loopexit:
; CHECK-NEXT:  landingpad
; CHECK:       pad.loopexit.split-lp:
; CHECK-NEXT:  landingpad
; CHECK:       %lpad.phi = phi
; CHECK-NEXT:  resume i32 %lpad.phi
define void @shared_pad(ptr %f) personality ptr null {
entry:
  invoke void %f() to label %loop unwind label %pad
loop:
  invoke void %f() to label %loop unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  resume i32 %caught
}

; CHECK-LABEL: @unsplittable(
; CHECK-NOT:   preheader
define void @unsplittable(ptr %p) {
entry:
  indirectbr ptr %p, [label %loop, label %done]
loop:
  br label %loop
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
