; RUN: mini-opt %s -passes=gvn | FileCheck %s
target datalayout = "e-i64:64"

@table = constant [2 x i32] [i32 5, i32 6]

; CHECK-LABEL: @merged(
; CHECK:       %value = phi i32 [ 1, %left ], [ 2, %right ]
define i32 @merged(i1 %c, ptr %p) {
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 2, ptr %p
  br label %join
join:
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @address_is_a_phi(
; CHECK:       %value = phi i32 [ 1, %left ], [ 2, %right ]
define i32 @address_is_a_phi(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %left, label %right
left:
  %p4 = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %p4
  br label %join
right:
  %q4 = getelementptr i8, ptr %q, i64 4
  store i32 2, ptr %q4
  br label %join
join:
  %base = phi ptr [ %p, %left ], [ %q, %right ]
  %address = getelementptr i32, ptr %base, i64 1
  %value = load i32, ptr %address
  ret i32 %value
}

; CHECK-LABEL: @may_alias(
; CHECK:       %value = load
define i32 @may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @acquired(
; CHECK:       %value = load
define i32 @acquired(ptr %p) {
  store i32 1, ptr %p
  fence acquire
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @other_type(
; CHECK:       [[HIGH:%.*]] = lshr i64 %x, 32
; CHECK-NEXT:  [[BITS:%.*]] = trunc i64 [[HIGH]] to i32
; CHECK-NEXT:  bitcast i32 [[BITS]] to float
define float @other_type(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %high = getelementptr i8, ptr %p, i64 4
  %value = load float, ptr %high
  ret float %value
}

; CHECK-LABEL: @wider_than_the_store(
; CHECK:       %value = load
define i64 @wider_than_the_store(ptr %p) {
  store i32 1, ptr %p
  %value = load i64, ptr %p
  ret i64 %value
}

; CHECK-LABEL: @filled_and_copied(
; CHECK:       ret i32 16843015
define i32 @filled_and_copied(ptr noalias %p, ptr %q) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @table, i64 8, i1 false)
  %q4 = getelementptr i8, ptr %q, i64 4
  %filled = load i32, ptr %p
  %copied = load i32, ptr %q4
  %sum = add i32 %filled, %copied
  ret i32 %sum
}

; The load of the last iteration is of another address.
; CHECK-LABEL: @walks(
; CHECK:       loop:
; CHECK:       %next = load ptr, ptr %node
define void @walks(ptr %first) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %end = icmp eq ptr %next, null
  br i1 %end, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @mask(
; CHECK:       bitcast <16 x i1> %lanes to i16
define i16 @mask(ptr %p, <16 x i1> %lanes) {
  store <16 x i1> %lanes, ptr %p
  %bits = load i16, ptr %p
  ret i16 %bits
}

; The scopes promise nothing about the store of an earlier iteration.
; CHECK-LABEL: @scopes_of_one_iteration(
; CHECK:       loop:
; CHECK:       load i32, ptr %p
define i32 @scopes_of_one_iteration(ptr %p, ptr %q, i1 %c) {
entry:
  store i32 0, ptr %p
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %value = load i32, ptr %p, !alias.scope !2
  store i32 1, ptr %q, !noalias !2
  br i1 %c, label %loop, label %done
done:
  ret i32 %value
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
