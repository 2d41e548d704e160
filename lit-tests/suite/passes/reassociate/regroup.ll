; Operands are combined in the order in which they become available.
; RUN: mini-opt %s -S -passes=reassociate | FileCheck %s

; CHECK-LABEL: @constants(
; CHECK-NEXT:  %1 = sub i32 %x, %y
; CHECK-NEXT:  %r = add i32 %1, -2
; CHECK-NEXT:  ret i32 %r
define i32 @constants(i32 %x, i32 %y) {
  %a = add i32 %x, 5
  %b = add i32 %y, 7
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @cancelling(
; CHECK-NEXT:  %r = xor i32 %y, %z
; CHECK-NEXT:  ret i32 %r
define i32 @cancelling(i32 %x, i32 %y, i32 %z) {
  %a = xor i32 %x, %y
  %b = xor i32 %a, %z
  %r = xor i32 %b, %x
  ret i32 %r
}

; CHECK-LABEL: @invariants_first(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br label %loop
; CHECK:       loop:
; CHECK-NEXT:  %i = phi i32 [ 1, %entry ], [ %r, %loop ]
; CHECK-NEXT:  %0 = mul i32 %x, %y
; CHECK-NEXT:  %r = mul i32 %0, %i
; CHECK-NEXT:  br i1 %c, label %loop, label %exit
; CHECK:       exit:
; CHECK-NEXT:  ret i32 %r
define i32 @invariants_first(i32 %x, i32 %y, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %r, %loop ]
  %a = mul nsw i32 %i, %x
  %r = mul nsw i32 %a, %y
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %r
}

; CHECK-LABEL: @in_order_stays(
; CHECK-NEXT:  %a = add nsw i32 %x, %y
; CHECK-NEXT:  %r = add nsw i32 %a, %z
; CHECK-NEXT:  ret i32 %r
define i32 @in_order_stays(i32 %x, i32 %y, i32 %z) {
  %a = add nsw i32 %x, %y
  %r = add nsw i32 %a, %z
  ret i32 %r
}

; CHECK-LABEL: @index_stays(
; CHECK-NEXT:  %a = add nsw i32 %z, %y
; CHECK-NEXT:  %b = add nsw i32 %a, %x
; CHECK-NEXT:  %r = sext i32 %b to i64
; CHECK-NEXT:  ret i64 %r
define i64 @index_stays(i32 %x, i32 %y, i32 %z) {
  %a = add nsw i32 %z, %y
  %b = add nsw i32 %a, %x
  %r = sext i32 %b to i64
  ret i64 %r
}

; CHECK-LABEL: @floats_stay(
; CHECK-NEXT:  %a = fadd float %x, 1.000000e+00
; CHECK-NEXT:  %r = fadd float %a, 2.000000e+00
; CHECK-NEXT:  ret float %r
define float @floats_stay(float %x) {
  %a = fadd float %x, 1.0
  %r = fadd float %a, 2.0
  ret float %r
}
