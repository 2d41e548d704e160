; RUN: mini-opt %s -S -passes=sccp | FileCheck %s

; %k is 1 only because %change never runs, and %change never runs only because %k is 1.
; CHECK-LABEL: @optimistic(
; CHECK-NOT:   change
; CHECK:       ret i32 1
define i32 @optimistic(i1 %more) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 1, %entry ], [ %next, %latch ]
  %same = icmp eq i32 %k, 1
  br i1 %same, label %latch, label %change
change:
  br label %latch
latch:
  %next = phi i32 [ %k, %loop ], [ 2, %change ]
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK-LABEL: @counter(
; CHECK:       ret i32 %next
define i32 @counter(i1 %more) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 1, %entry ], [ %next, %loop ]
  %next = add i32 %k, 1
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK-LABEL: @partly_known(
; CHECK:       ret i32 4
define i32 @partly_known(i1 %c, i32 %x) {
entry:
  %zero = and i32 %x, 0
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %four = phi i32 [ undef, %entry ], [ 4, %other ]
  %sum = add i32 %four, %zero
  %r = select i1 %c, i32 %sum, i32 4
  ret i32 %r
}

; Poison cannot stand for undef.
; CHECK-LABEL: @poison_lane(
; CHECK:       ret <2 x i8> %r
define <2 x i8> @poison_lane(i1 %c) {
  %r = select i1 %c, <2 x i8> undef, <2 x i8> <i8 1, i8 poison>
  ret <2 x i8> %r
}
