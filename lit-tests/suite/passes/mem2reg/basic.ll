; RUN: mini-opt %s -passes=mem2reg | FileCheck %s

declare void @use(ptr)

; CHECK-LABEL: @diamond(
; CHECK-NOT:   alloca
; CHECK:       %x.0 = phi i32 [ 1, %entry ], [ 2, %then ]
; CHECK-NEXT:  ret i32 %x.0
define i32 @diamond(i1 %c) {
entry:
  %x = alloca i32
  %unread = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 1, ptr %x
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %x
  store i32 2, ptr %unread
  br label %join
join:
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @through_pointer(
; CHECK-NEXT:  ret i32 7
define i32 @through_pointer() {
  %x = alloca i32
  %p = alloca ptr
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i32 7, ptr %q
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @bytes(
; CHECK-NEXT:  ret double %d
define double @bytes(double %d) {
  %x = alloca i8, i64 8, align 8
  store double %d, ptr %x
  %v = load double, ptr %x
  ret double %v
}

; CHECK-LABEL: @near_misses(
; CHECK-NEXT:  %partly = alloca
; CHECK-NEXT:  %punned = alloca
; CHECK-NEXT:  %escaped = alloca
; CHECK-NEXT:  %watched = alloca
define void @near_misses() {
  %partly = alloca i8, i64 8
  %punned = alloca i8, i64 4
  %escaped = alloca i32
  %watched = alloca i32
  store i32 1, ptr %partly
  store i32 1, ptr %punned
  %f = load float, ptr %punned
  call void @use(ptr %escaped)
  store volatile i32 1, ptr %watched
  ret void
}
