; RUN: mini-opt %s -passes='sroa<modify-cfg>' | FileCheck %s --check-prefixes=CHECK,MODIFY
; RUN: mini-opt %s -passes='sroa<preserve-cfg>' | FileCheck %s --check-prefixes=CHECK,PRESERVE

; CHECK-LABEL: @both_local(
; CHECK-NEXT:  select i1 %c, i32 %x, i32 %y
define i32 @both_local(i1 %c, i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %chosen = select i1 %c, ptr %a, ptr %b
  %value = load i32, ptr %chosen
  ret i32 %value
}

; CHECK-LABEL: @other_may_trap(
; PRESERVE-NEXT: entry:
; PRESERVE-NEXT: %a = alloca i32
; MODIFY-NOT:  alloca
; MODIFY:      entry.else:
; MODIFY-NEXT: [[LOADED:%.*]] = load i32, ptr %other
; MODIFY:      phi i32 [ %x, %entry.then ], [ [[LOADED]], %entry.else ]
define i32 @other_may_trap(i1 %c, i32 %x, ptr %other) {
entry:
  %a = alloca i32
  store i32 %x, ptr %a
  %chosen = select i1 %c, ptr %a, ptr %other
  %value = load i32, ptr %chosen
  ret i32 %value
}

; CHECK-LABEL: @phi(
; CHECK-NOT:   alloca
; CHECK:       far:
; CHECK-NEXT:  [[LOADED:%.*]] = load i32, ptr %other
; CHECK:       phi i32 [ %x, %entry ], [ [[LOADED]], %far ]
define i32 @phi(i1 %c, i32 %x, ptr %other) {
entry:
  %a = alloca i32
  store i32 %x, ptr %a
  br i1 %c, label %join, label %far
far:
  br label %join
join:
  %chosen = phi ptr [ %a, %entry ], [ %other, %far ]
  %value = load i32, ptr %chosen
  ret i32 %value
}

; CHECK-LABEL: @write_after_phi(
; CHECK:       %chosen = phi ptr
define i32 @write_after_phi(i1 %c, i32 %x, ptr %other) {
entry:
  %a = alloca i32
  store i32 %x, ptr %a
  br i1 %c, label %join, label %far
far:
  br label %join
join:
  %chosen = phi ptr [ %a, %entry ], [ %other, %far ]
  store i32 0, ptr %other
  %value = load i32, ptr %chosen
  ret i32 %value
}
