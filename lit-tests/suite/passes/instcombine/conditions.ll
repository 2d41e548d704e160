; Comparisons, their conjunctions, selects, phis and branches.
; RUN: mini-opt %s -S -passes=instcombine | FileCheck %s

; CHECK-LABEL: @offset(
; CHECK-NEXT:  %r = icmp slt i32 %x, 5
; CHECK-NEXT:  ret i1 %r
define i1 @offset(i32 %x) {
  %a = add nsw i32 %x, 5
  %r = icmp sle i32 %a, 9
  ret i1 %r
}

; CHECK-LABEL: @wrapping_offset_stays(
; CHECK-NEXT:  %a = add i32 %x, 5
; CHECK-NEXT:  %r = icmp slt i32 %a, 9
; CHECK-NEXT:  ret i1 %r
define i1 @wrapping_offset_stays(i32 %x) {
  %a = add i32 %x, 5
  %r = icmp slt i32 %a, 9
  ret i1 %r
}

; CHECK-LABEL: @digit(
; CHECK-NEXT:  %1 = add i8 %x, -48
; CHECK-NEXT:  %r = icmp ult i8 %1, 10
; CHECK-NEXT:  ret i1 %r
define i1 @digit(i8 %x) {
  %w = sext i8 %x to i32
  %a = icmp sge i32 %w, 48
  %b = icmp sle i32 %w, 57
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @shield_stays(
; CHECK-NEXT:  %b = icmp eq i32 %x, 3
; CHECK-NEXT:  %r = select i1 %a, i1 %b, i1 false
; CHECK-NEXT:  ret i1 %r
define i1 @shield_stays(i1 %a, i32 %x) {
  %b = icmp eq i32 %x, 3
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @three_way(
; CHECK-NEXT:  %r = icmp ult i32 %x, %y
; CHECK-NEXT:  ret i1 %r
define i1 @three_way(i32 %x, i32 %y) {
  %o = call i8 @llvm.ucmp.i8.i32(i32 %x, i32 %y)
  %r = icmp eq i8 %o, -1
  ret i1 %r
}

; CHECK-LABEL: @of_select(
; CHECK-NEXT:  %1 = xor i1 %c, true
; CHECK-NEXT:  ret i1 %1
define i1 @of_select(i1 %c) {
  %s = select i1 %c, i32 4, i32 9
  %r = icmp ugt i32 %s, 5
  ret i1 %r
}

; CHECK-LABEL: @of_phi(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br i1 %c, label %then, label %join
; CHECK:       then:
; CHECK-NEXT:  br label %join
; CHECK:       join:
; CHECK-NEXT:  %r = phi i1 [ false, %entry ], [ %d, %then ]
; CHECK-NEXT:  ret i1 %r
define i1 @of_phi(i1 %c, i1 %d) {
entry:
  br i1 %c, label %then, label %join
then:
  %w = zext i1 %d to i8
  br label %join
join:
  %p = phi i8 [ 0, %entry ], [ %w, %then ]
  %r = trunc i8 %p to i1
  ret i1 %r
}

; CHECK-LABEL: @twins(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br i1 %c, label %then, label %join
; CHECK:       then:
; CHECK-NEXT:  br label %join
; CHECK:       join:
; CHECK-NEXT:  ret i32 0
define i32 @twins(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %a = phi i32 [ %x, %entry ], [ %y, %then ]
  %b = phi i32 [ %y, %then ], [ %x, %entry ]
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @last_loads(
; CHECK-NEXT:  br i1 %c, label %left, label %right
; CHECK:       left:
; CHECK-NEXT:  %l = getelementptr i8, ptr %p, i64 8
; CHECK-NEXT:  br label %join
; CHECK:       right:
; CHECK-NEXT:  %m = getelementptr i8, ptr %p, i64 16
; CHECK-NEXT:  br label %join
; CHECK:       join:
; CHECK-NEXT:  %1 = phi ptr [ %l, %left ], [ %m, %right ]
; CHECK-NEXT:  %r = load ptr, ptr %1, align 8
; CHECK-NEXT:  ret ptr %r
define ptr @last_loads(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  %l = getelementptr i8, ptr %p, i64 8
  %a = load ptr, ptr %l
  br label %join
right:
  %m = getelementptr i8, ptr %p, i64 16
  %b = load ptr, ptr %m
  br label %join
join:
  %r = phi ptr [ %a, %left ], [ %b, %right ]
  ret ptr %r
}

; CHECK-LABEL: @overwritten_load_stays(
; CHECK-NEXT:  br i1 %c, label %left, label %right
; CHECK:       left:
; CHECK-NEXT:  %l = getelementptr i8, ptr %p, i64 8
; CHECK-NEXT:  %a = load ptr, ptr %l, align 8
; CHECK-NEXT:  store ptr null, ptr %l, align 8
; CHECK-NEXT:  br label %join
; CHECK:       right:
; CHECK-NEXT:  %m = getelementptr i8, ptr %p, i64 16
; CHECK-NEXT:  %b = load ptr, ptr %m, align 8
; CHECK-NEXT:  br label %join
; CHECK:       join:
; CHECK-NEXT:  %r = phi ptr [ %a, %left ], [ %b, %right ]
; CHECK-NEXT:  ret ptr %r
define ptr @overwritten_load_stays(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  %l = getelementptr i8, ptr %p, i64 8
  %a = load ptr, ptr %l
  store ptr null, ptr %l
  br label %join
right:
  %m = getelementptr i8, ptr %p, i64 16
  %b = load ptr, ptr %m
  br label %join
join:
  %r = phi ptr [ %a, %left ], [ %b, %right ]
  ret ptr %r
}

; CHECK-LABEL: @product_overflows(
; CHECK-NEXT:  %r = icmp ugt i8 %x, 10
; CHECK-NEXT:  ret i1 %r
define i1 @product_overflows(i8 %x) {
  %p = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 24, i8 %x)
  %r = extractvalue { i8, i1 } %p, 1
  ret i1 %r
}

; CHECK-LABEL: @inverted_branch(
; CHECK-NEXT:  br i1 %c, label %yes, label %no, !prof !0
; CHECK:       no:
; CHECK-NEXT:  ret i32 0
; CHECK:       yes:
; CHECK-NEXT:  ret i32 1
define i32 @inverted_branch(i1 %c) {
  %n = xor i1 %c, true
  br i1 %n, label %no, label %yes, !prof !0
no:
  ret i32 0
yes:
  ret i32 1
}

; CHECK-LABEL: @shifted_switch(
; CHECK-NEXT:  switch i32 %x, label %other [
; CHECK-NEXT:  i32 4, label %four
; CHECK-NEXT:  ]
; CHECK:       four:
; CHECK-NEXT:  ret i32 4
; CHECK:       other:
; CHECK-NEXT:  ret i32 0
define i32 @shifted_switch(i32 %x) {
  %s = add i32 %x, -3
  switch i32 %s, label %other [ i32 1, label %four ]
four:
  ret i32 4
other:
  ret i32 0
}

!0 = !{!"branch_weights", i32 1, i32 9}
; CHECK: !{!"branch_weights", i32 9, i32 1}
