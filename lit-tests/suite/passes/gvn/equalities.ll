; RUN: mini-opt %s -passes=gvn | FileCheck %s

declare void @use(...)

; CHECK-LABEL: @conjunction(
; CHECK:       @use(i32 7, i1 true, i1 false)
; CHECK:       @use(i32 %x, i1 %less)
define void @conjunction(i32 %x, i32 %y, i32 %z) {
  %seven = icmp eq i32 %x, 7
  %less = icmp slt i32 %y, %z
  %both = select i1 %seven, i1 %less, i1 false
  br i1 %both, label %yes, label %no
yes:
  %opposite = icmp sle i32 %z, %y
  call void (...) @use(i32 %x, i1 %less, i1 %opposite)
  ret void
no:
  call void (...) @use(i32 %x, i1 %less)
  ret void
}

; CHECK-LABEL: @cases(
; CHECK:       ret i32 1
; CHECK:       ret i32 %x
; CHECK:       ret i32 %x
define i32 @cases(i32 %x) {
  switch i32 %x, label %other [ i32 1, label %one
                                i32 2, label %shared
                                i32 3, label %shared ]
one:
  ret i32 %x
shared:
  ret i32 %x
other:
  ret i32 %x
}

; Equal addresses may belong to different objects.
; CHECK-LABEL: @pointers(
; CHECK:       @use(ptr %p, ptr %q)
define void @pointers(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %yes, label %no
yes:
  call void (...) @use(ptr %p, ptr %q)
  br label %no
no:
  ret void
}

; CHECK-LABEL: @assumed(
; CHECK-NEXT:  @use(i32 %x)
; CHECK:       ret i32 3
define i32 @assumed(i32 %x) {
  call void (...) @use(i32 %x)
  %three = icmp eq i32 %x, 3
  call void @llvm.assume(i1 %three)
  ret i32 %x
}

; The number may have been made from another pointer, whose provenance the result would get.
; CHECK-LABEL: @address_is_not_replaced(
; CHECK:       inttoptr i64 %address to ptr
define ptr @address_is_not_replaced(i64 %number, ptr %p) {
  %address = ptrtoint ptr %p to i64
  %same = icmp eq i64 %number, %address
  br i1 %same, label %yes, label %no
yes:
  %odd = inttoptr i64 %address to ptr addrspace(1)
  call void (...) @use(ptr addrspace(1) %odd)
  ret ptr %p
no:
  ret ptr null
}
