; RUN: mini-opt %s -passes='default<O0>' | FileCheck %s --implicit-check-not=@forced

define internal i32 @forced(i32 %x) alwaysinline {
  ret i32 %x
}

define internal i32 @tiny(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: define i32 @unoptimised(
; CHECK-NEXT:  %b = call i32 @tiny(i32 %n)
; CHECK-NEXT:  ret i32 %b
define i32 @unoptimised(i32 %n) noinline optnone {
  %a = call i32 @forced(i32 %n)
  %b = call i32 @tiny(i32 %a)
  %c = call i32 @tiny(i32 %b) alwaysinline
  ret i32 %c
}
