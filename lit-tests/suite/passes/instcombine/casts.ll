; Arithmetic moves into the width in which it is wanted.
; RUN: mini-opt %s -S -passes=instcombine | FileCheck %s

; CHECK-LABEL: @narrowed(
; CHECK-NEXT:  %r = mul i8 %x, %y
; CHECK-NEXT:  ret i8 %r
define i8 @narrowed(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %s = mul nsw i32 %a, %b
  %r = trunc i32 %s to i8
  ret i8 %r
}

; CHECK-LABEL: @average_stays(
; CHECK-NEXT:  %a = zext i8 %x to i32
; CHECK-NEXT:  %b = zext i8 %y to i32
; CHECK-NEXT:  %s = add nuw nsw i32 %a, %b
; CHECK-NEXT:  %h = lshr i32 %s, 1
; CHECK-NEXT:  %r = trunc nuw i32 %h to i8
; CHECK-NEXT:  ret i8 %r
define i8 @average_stays(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %s = add i32 %a, %b
  %h = lshr i32 %s, 1
  %r = trunc i32 %h to i8
  ret i8 %r
}

; CHECK-LABEL: @widened(
; CHECK-NEXT:  %1 = zext i8 %x to i64
; CHECK-NEXT:  %r = shl nuw nsw i64 %1, 16
; CHECK-NEXT:  ret i64 %r
define i64 @widened(i8 %x) {
  %a = zext i8 %x to i32
  %s = shl i32 %a, 16
  %r = sext i32 %s to i64
  ret i64 %r
}

; CHECK-LABEL: @round_trip(
; CHECK-NEXT:  %r = and i32 %x, 255
; CHECK-NEXT:  ret i32 %r
define i32 @round_trip(i32 %x) {
  %n = trunc i32 %x to i8
  %r = zext i8 %n to i32
  ret i32 %r
}

; CHECK-LABEL: @through_double(
; CHECK-NEXT:  %r = fmul float %x, 5.000000e-01
; CHECK-NEXT:  ret float %r
define float @through_double(float %x) {
  %w = fpext float %x to double
  %s = fmul double %w, 0.5
  %r = fptrunc double %s to float
  ret float %r
}

; CHECK-LABEL: @inexact_constant_stays(
; CHECK-NEXT:  %w = fpext float %x to double
; CHECK-NEXT:  %s = fmul double %w, 1.000000e-01
; CHECK-NEXT:  %r = fptrunc double %s to float
; CHECK-NEXT:  ret float %r
define float @inexact_constant_stays(float %x) {
  %w = fpext float %x to double
  %s = fmul double %w, 0.1
  %r = fptrunc double %s to float
  ret float %r
}
