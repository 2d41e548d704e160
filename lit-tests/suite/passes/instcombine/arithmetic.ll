; Sums, products, quotients and shifts, and the flags that survive.
; RUN: mini-opt %s -S -passes='instcombine<no-verify-fixpoint;max-iterations=2>' | FileCheck %s

; CHECK-LABEL: @constants(
; CHECK-NEXT:  %r = add nsw i8 %x, 2
; CHECK-NEXT:  ret i8 %r
define i8 @constants(i8 %x) {
  %a = add nsw i8 3, %x
  %r = sub nsw i8 %a, 1
  ret i8 %r
}

; CHECK-LABEL: @constants_that_wrap(
; CHECK-NEXT:  %r = add i8 %x, -56
; CHECK-NEXT:  ret i8 %r
define i8 @constants_that_wrap(i8 %x) {
  %a = add nsw i8 %x, 100
  %r = add nsw i8 %a, 100
  ret i8 %r
}

; CHECK-LABEL: @multiples(
; CHECK-NEXT:  %r = shl i32 %x, 3
; CHECK-NEXT:  ret i32 %r
define i32 @multiples(i32 %x) {
  %a = mul i32 %x, 7
  %r = add i32 %a, %x
  ret i32 %r
}

; CHECK-LABEL: @remainder(
; CHECK-NEXT:  %r = srem i32 %x, %y
; CHECK-NEXT:  ret i32 %r
define i32 @remainder(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %m = mul i32 %q, %y
  %r = sub i32 %x, %m
  ret i32 %r
}

; CHECK-LABEL: @non_negative_quotient(
; CHECK-NEXT:  %1 = lshr i16 %x, 3
; CHECK-NEXT:  %r = zext nneg i16 %1 to i32
; CHECK-NEXT:  ret i32 %r
define i32 @non_negative_quotient(i16 %x) {
  %w = zext i16 %x to i32
  %r = sdiv i32 %w, 8
  ret i32 %r
}

; CHECK-LABEL: @signed_quotient_stays(
; CHECK-NEXT:  %r = sdiv i32 %x, 8
; CHECK-NEXT:  ret i32 %r
define i32 @signed_quotient_stays(i32 %x) {
  %r = sdiv i32 %x, 8
  ret i32 %r
}

; CHECK-LABEL: @exact_quotient(
; CHECK-NEXT:  %r = shl i64 %x, 1
; CHECK-NEXT:  ret i64 %r
define i64 @exact_quotient(i64 %x) {
  %q = sdiv exact i64 %x, 24
  %r = mul i64 %q, 48
  ret i64 %r
}

; CHECK-LABEL: @shifts(
; CHECK-NEXT:  %r = and <2 x i32> %x, splat (i32 16777215)
; CHECK-NEXT:  ret <2 x i32> %r
define <2 x i32> @shifts(<2 x i32> %x) {
  %a = shl <2 x i32> %x, splat (i32 8)
  %r = lshr <2 x i32> %a, splat (i32 8)
  ret <2 x i32> %r
}

; CHECK-LABEL: @ignored_bits(
; CHECK-NEXT:  %1 = add i32 %x, 1
; CHECK-NEXT:  %r = and i32 %1, 15
; CHECK-NEXT:  ret i32 %r
define i32 @ignored_bits(i32 %x) {
  %a = xor i32 %x, 256
  %b = add i32 %a, 1
  %r = and i32 %b, 15
  ret i32 %r
}

; CHECK-LABEL: @carrying_bits_stay(
; CHECK-NEXT:  %a = xor i32 %x, 1
; CHECK-NEXT:  %b = add i32 %a, 1
; CHECK-NEXT:  %r = and i32 %b, 14
; CHECK-NEXT:  ret i32 %r
define i32 @carrying_bits_stay(i32 %x) {
  %a = xor i32 %x, 1
  %b = add i32 %a, 1
  %r = and i32 %b, 14
  ret i32 %r
}

; CHECK-LABEL: @reciprocal(
; CHECK-NEXT:  %a = fmul float %x, 2.500000e-01
; CHECK-NEXT:  %r = fdiv float %a, 3.000000e+00
; CHECK-NEXT:  ret float %r
define float @reciprocal(float %x) {
  %a = fdiv float %x, 4.0
  %r = fdiv float %a, 3.0
  ret float %r
}
