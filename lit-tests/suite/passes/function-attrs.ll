; RUN: mini-opt %s -passes=function-attrs | FileCheck %s

@global = global ptr null
declare void @unknown(ptr)

; CHECK:      Function Attrs: norecurse nounwind willreturn memory(argmem: readwrite)
; CHECK-NEXT: @copy(ptr writeonly captures(none) %to, ptr readonly captures(none) %from, ptr readnone captures(none) %idle)
define void @copy(ptr %to, ptr %from, ptr %idle) {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; What the callee does to a local is nobody's business.
; CHECK:      Function Attrs: norecurse nounwind willreturn memory(argmem: read)
; CHECK-NEXT: @caller(ptr readonly captures(none) %p)
define void @caller(ptr %p) {
  %local = alloca i32
  call void @copy(ptr %local, ptr %p, ptr %p)
  ret void
}

; CHECK:      Function Attrs: norecurse nounwind willreturn memory(write, argmem: none, inaccessiblemem: none)
; CHECK-NEXT: @keeps(ptr %kept, ptr readnone %returned)
define ptr @keeps(ptr %kept, ptr %returned) {
  store ptr %kept, ptr @global
  ret ptr %returned
}

; CHECK:      Function Attrs: nounwind memory(none)
; CHECK-NEXT: @recursive(
define void @recursive(i1 %again) {
  br i1 %again, label %more, label %done
more:
  call void @recursive(i1 false)
  br label %done
done:
  ret void
}

; CHECK:      Function Attrs: norecurse noreturn nounwind memory(none)
; CHECK-NEXT: @spins(
define void @spins() {
  br label %loop
loop:
  br label %loop
}

; CHECK:      Function Attrs: norecurse nounwind willreturn{{$}}
; CHECK-NEXT: @device(ptr %p)
define void @device(ptr %p) {
  load volatile i32, ptr %p
  ret void
}

; CHECK: define void @calls_unknown(ptr %p) {
define void @calls_unknown(ptr %p) {
  call void @unknown(ptr %p)
  ret void
}

; CHECK: define linkonce_odr void @inexact(ptr %p) {
define linkonce_odr void @inexact(ptr %p) {
  ret void
}

; CHECK:      Function Attrs: {{.*}} memory(write, inaccessiblemem: none)
; CHECK-NEXT: @argument_or_global(
define void @argument_or_global(i1 %c, ptr %a) {
  %p = select i1 %c, ptr %a, ptr @global
  store i32 1, ptr %p
  ret void
}

; CHECK:      Function Attrs: {{.*}} memory(argmem: write)
; CHECK-NEXT: @either_argument(
define void @either_argument(i1 %c, ptr %a, ptr %b) {
  %p = select i1 %c, ptr %a, ptr %b
  store i32 1, ptr %p
  ret void
}
