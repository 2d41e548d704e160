; RUN: mini-opt %s -passes=lcssa | FileCheck %s --implicit-check-not=phi

; %x leaves two loops; %before and %inside leave none.
; CHECK:      latch:
; CHECK-NEXT: %x.lcssa = phi i32 [ %x, %inner ]
; CHECK:      done:
; CHECK-NEXT: %x.lcssa.lcssa = phi i32 [ %x.lcssa, %latch ]
; CHECK-NEXT: add i32 %x.lcssa.lcssa, %before
define i32 @nest(ptr %p, i1 %c) {
entry:
  %before = load i32, ptr %p
  br label %outer
outer:
  %inside = load i32, ptr %p
  br label %inner
inner:
  %x = add i32 %inside, 1
  br i1 %c, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %done
done:
  %sum = add i32 %x, %before
  ret i32 %sum
}
