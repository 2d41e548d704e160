; RUN: mini-opt %s -passes=schedule | FileCheck %s --check-prefixes=CHECK,LATENCY
; RUN: mini-opt %s -passes='schedule<pressure>' | FileCheck %s --check-prefixes=CHECK,PRESSURE

declare void @may_exit() memory(none)

; CHECK-LABEL:  @chained(
; LATENCY:      %a = load
; LATENCY-NEXT: %b = load
; PRESSURE:      %a = load
; PRESSURE-NEXT: %x = add
define i32 @chained(ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %x = add i32 %a, 1
  %b = load i32, ptr %q
  %y = add i32 %b, %x
  ret i32 %y
}

; CHECK-LABEL:   @spread(
; LATENCY:       %c = load
; LATENCY-NEXT:  %ab = add
; PRESSURE:      %ab = add
; PRESSURE-NEXT: %c = load
define i32 @spread(ptr %p, ptr %q, ptr %r) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %c = load i32, ptr %r
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}

; Nothing passes a store that may alias it, or rises above a call that may not return.
; CHECK-LABEL: @held(
; CHECK-NEXT:  store
; CHECK:       call
; CHECK:       udiv
define i32 @held(ptr %p, ptr %q, i32 %by) {
  store i32 1, ptr %p
  %a = load i32, ptr %q
  call void @may_exit()
  %d = udiv i32 100, %by
  %sum = add i32 %a, %d
  ret i32 %sum
}
