; Idioms become intrinsics, of which only those that are called get a declaration.
; RUN: mini-opt %s -S -passes=instcombine | FileCheck %s --implicit-check-not=@llvm.umin

; CHECK-LABEL: @minimum(
; CHECK-NEXT:  %r = call i32 @llvm.smin.i32(i32 %x, i32 255)
; CHECK-NEXT:  ret i32 %r
define i32 @minimum(i32 %x) {
  %c = icmp sle i32 %x, 255
  %r = select i1 %c, i32 %x, i32 255
  ret i32 %r
}

; CHECK-LABEL: @not_a_minimum(
; CHECK-NEXT:  %c = icmp slt i32 %x, 250
; CHECK-NEXT:  %r = select i1 %c, i32 %x, i32 255
; CHECK-NEXT:  ret i32 %r
define i32 @not_a_minimum(i32 %x) {
  %c = icmp slt i32 %x, 250
  %r = select i1 %c, i32 %x, i32 255
  ret i32 %r
}

; CHECK-LABEL: @absolute(
; CHECK-NEXT:  %r = call i32 @llvm.abs.i32(i32 %x, i1 true)
; CHECK-NEXT:  ret i32 %r
define i32 @absolute(i32 %x) {
  %c = icmp slt i32 %x, 0
  %n = sub nsw i32 0, %x
  %r = select i1 %c, i32 %n, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @clamp(
; CHECK-NEXT:  %1 = call i32 @llvm.smax.i32(i32 %x, i32 0)
; CHECK-NEXT:  %r = call i32 @llvm.smin.i32(i32 %1, i32 255)
; CHECK-NEXT:  ret i32 %r
define i32 @clamp(i32 %x) {
  %low = icmp slt i32 %x, 0
  %high = icmp sgt i32 %x, 255
  %m = select i1 %high, i32 255, i32 %x
  %r = select i1 %low, i32 0, i32 %m
  ret i32 %r
}

; CHECK-LABEL: @modulus(
; CHECK-NEXT:  %r = and i32 %x, 63
; CHECK-NEXT:  ret i32 %r
define i32 @modulus(i32 %x) {
  %m = srem i32 %x, 64
  %c = icmp slt i32 %m, 0
  %a = add i32 %m, 64
  %r = select i1 %c, i32 %a, i32 %m
  ret i32 %r
}

; CHECK-LABEL: @rotate(
; CHECK-NEXT:  %r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 %n)
; CHECK-NEXT:  ret i32 %r
define i32 @rotate(i32 %x, i32 %n) {
  %a = shl i32 %x, %n
  %m = sub i32 32, %n
  %b = lshr i32 %x, %m
  %r = or i32 %b, %a
  ret i32 %r
}

; CHECK-LABEL: @not_a_rotation(
; CHECK-NEXT:  %a = shl i32 %x, 7
; CHECK-NEXT:  %b = lshr i32 %x, 24
; CHECK-NEXT:  %r = or i32 %a, %b
; CHECK-NEXT:  ret i32 %r
define i32 @not_a_rotation(i32 %x) {
  %a = shl i32 %x, 7
  %b = lshr i32 %x, 24
  %r = or i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @swap(
; CHECK-NEXT:  %r = call i32 @llvm.bswap.i32(i32 %x)
; CHECK-NEXT:  ret i32 %r
define i32 @swap(i32 %x) {
  %a = shl i32 %x, 24
  %b = shl i32 %x, 8
  %c = and i32 %b, 16711680
  %d = lshr i32 %x, 8
  %e = and i32 %d, 65280
  %f = lshr i32 %x, 24
  %g = or i32 %a, %c
  %h = or i32 %g, %e
  %r = or i32 %h, %f
  ret i32 %r
}

; CHECK-DAG: declare i32 @llvm.smin.i32(
; CHECK-DAG: declare i32 @llvm.smax.i32(
; CHECK-DAG: declare i32 @llvm.abs.i32(
; CHECK-DAG: declare i32 @llvm.fshl.i32(
; CHECK-DAG: declare i32 @llvm.bswap.i32(
