; Identities, known bits and bounds.
; RUN: mini-opt %s -S -passes=instsimplify | FileCheck %s

; CHECK-LABEL: @undone(
; CHECK-NEXT:  ret i32 %x
define i32 @undone(i32 %x, i32 %y) {
  %s = add i32 %x, %y
  %r = sub i32 %s, %y
  ret i32 %r
}

; CHECK-LABEL: @idle_mask(
; CHECK-NEXT:  %w = zext i8 %x to i32
; CHECK-NEXT:  ret i32 %w
define i32 @idle_mask(i8 %x) {
  %w = zext i8 %x to i32
  %r = and i32 %w, 255
  ret i32 %r
}

; CHECK-LABEL: @mask_stays(
; CHECK-NEXT:  %w = sext i8 %x to i32
; CHECK-NEXT:  %r = and i32 %w, 255
; CHECK-NEXT:  ret i32 %r
define i32 @mask_stays(i8 %x) {
  %w = sext i8 %x to i32
  %r = and i32 %w, 255
  ret i32 %r
}

; CHECK-LABEL: @bounded(
; CHECK-NEXT:  ret i1 true
define i1 @bounded(i32 %x) {
  %m = urem i32 %x, 10
  %r = icmp ult i32 %m, 10
  ret i1 %r
}

; CHECK-LABEL: @bound_stays(
; CHECK-NEXT:  %m = srem i32 %x, 10
; CHECK-NEXT:  %r = icmp ult i32 %m, 10
; CHECK-NEXT:  ret i1 %r
define i1 @bound_stays(i32 %x) {
  %m = srem i32 %x, 10
  %r = icmp ult i32 %m, 10
  ret i1 %r
}

; CHECK-LABEL: @declared_range(
; CHECK-NEXT:  ret i1 false
define i1 @declared_range(i8 range(i8 0, 3) %x) {
  %r = icmp sgt i8 %x, 2
  ret i1 %r
}

; CHECK-LABEL: @assumed(
; CHECK-NEXT:  %c = icmp ult i32 %x, %n
; CHECK-NEXT:  call void @llvm.assume(i1 %c)
; CHECK-NEXT:  ret i1 true
define i1 @assumed(i32 %x, i32 %n) {
  %c = icmp ult i32 %x, %n
  call void @llvm.assume(i1 %c)
  %r = icmp ule i32 %x, %n
  ret i1 %r
}

; CHECK-LABEL: @guarded(
; CHECK-NEXT:  %c = icmp sgt i32 %x, 9
; CHECK-NEXT:  br i1 %c, label %big, label %small
; CHECK:       big:
; CHECK-NEXT:  ret i1 true
; CHECK:       small:
; CHECK-NEXT:  %r = icmp sgt i32 %x, 5
; CHECK-NEXT:  ret i1 %r
define i1 @guarded(i32 %x) {
  %c = icmp sgt i32 %x, 9
  br i1 %c, label %big, label %small
big:
  %a = icmp sgt i32 %x, 5
  ret i1 %a
small:
  %r = icmp sgt i32 %x, 5
  ret i1 %r
}

; CHECK-LABEL: @counter(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br label %loop
; CHECK:       loop:
; CHECK-NEXT:  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT:  %next = add nsw i32 %i, 1
; CHECK-NEXT:  br i1 %c, label %loop, label %exit
; CHECK:       exit:
; CHECK-NEXT:  ret i1 true
define i1 @counter(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  br i1 %c, label %loop, label %exit
exit:
  %r = icmp sge i32 %i, 0
  ret i1 %r
}

; CHECK-LABEL: @wrapping_counter_stays(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br label %loop
; CHECK:       loop:
; CHECK-NEXT:  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
; CHECK-NEXT:  %next = add i32 %i, 1
; CHECK-NEXT:  br i1 %c, label %loop, label %exit
; CHECK:       exit:
; CHECK-NEXT:  %r = icmp sge i32 %i, 0
; CHECK-NEXT:  ret i1 %r
define i1 @wrapping_counter_stays(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %c, label %loop, label %exit
exit:
  %r = icmp sge i32 %i, 0
  ret i1 %r
}

; CHECK-LABEL: @undefined_arm(
; CHECK-NEXT:  ret i32 %x
define i32 @undefined_arm(i1 %c, i32 noundef %x) {
  %r = select i1 %c, i32 undef, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @poison_must_not_replace_undef(
; CHECK-NEXT:  %r = select i1 %c, i32 undef, i32 %x
; CHECK-NEXT:  ret i32 %r
define i32 @poison_must_not_replace_undef(i1 %c, i32 %x) {
  %r = select i1 %c, i32 undef, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @equal_pointers_stay(
; CHECK-NEXT:  %c = icmp eq ptr %p, %q
; CHECK-NEXT:  %r = select i1 %c, ptr %p, ptr %q
; CHECK-NEXT:  ret ptr %r
define ptr @equal_pointers_stay(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}

; CHECK-LABEL: @negative_zero(
; CHECK-NEXT:  %r = fadd float %x, 0.000000e+00
; CHECK-NEXT:  ret float %r
define float @negative_zero(float %x) {
  %a = fadd float %x, -0.0
  %r = fadd float %a, 0.0
  ret float %r
}

; CHECK-LABEL: @reassembled(
; CHECK-NEXT:  ret { ptr, i32 } %x
define { ptr, i32 } @reassembled({ ptr, i32 } %x) {
  %a = extractvalue { ptr, i32 } %x, 0
  %b = extractvalue { ptr, i32 } %x, 1
  %h = insertvalue { ptr, i32 } undef, ptr %a, 0
  %r = insertvalue { ptr, i32 } %h, i32 %b, 1
  ret { ptr, i32 } %r
}
