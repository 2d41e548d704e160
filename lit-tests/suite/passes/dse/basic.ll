; RUN: mini-opt %s -passes=dse | FileCheck %s
target datalayout = "e-i64:64"

declare void @use(ptr)
declare void @may_unwind() willreturn memory(none)

; CHECK-LABEL: @on_both_paths(
; CHECK-NOT:   store i32 1
; CHECK:       store i32 2
define void @on_both_paths(i1 %c, ptr %p) {
  store i32 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %p
  ret void
right:
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @on_one_path(
; CHECK-NEXT:  store i32 1
define void @on_one_path(i1 %c, ptr %p) {
  store i32 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i32 2, ptr %p
  ret void
right:
  ret void
}

; CHECK-LABEL: @in_two_halves(
; CHECK-NEXT:  %high = getelementptr
define void @in_two_halves(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  %high = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %high
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @in_part(
; CHECK-NEXT:  store i64 1
define void @in_part(ptr %p) {
  store i64 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @may_be_read(
; CHECK-NEXT:  store i32 1
define i32 @may_be_read(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %value = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @seen_by_a_handler(
; CHECK-NEXT:  store i32 1
define void @seen_by_a_handler(ptr %p) {
  store i32 1, ptr %p
  call void @may_unwind()
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-NEXT:  store volatile i32 1
define void @volatile(ptr %p) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @end_of_life(
; CHECK:       call void @use(ptr %second)
; CHECK-NEXT:  ret void
define void @end_of_life() {
  %first = alloca i32
  %second = alloca i32
  call void @use(ptr %first)
  call void @use(ptr %second)
  store i32 1, ptr %first
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 4, i1 false)
  ret void
}

; The next iteration stores to another element, and reads this one.
; CHECK-LABEL: @next_element(
; CHECK:       store i32 %sum, ptr %there
define i32 @next_element() {
entry:
  %array = alloca [9 x i32]
  store i32 1, ptr %array
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr i32, ptr %array, i64 %i
  %old = load i32, ptr %here
  %sum = add i32 %old, %old
  %there = getelementptr i32, ptr %here, i64 1
  store i32 %sum, ptr %there
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}
