; Addresses and sizes.
; RUN: mini-opt %s -S -passes=instcombine | FileCheck %s

@text = constant [4 x i8] c"abc\00"

; CHECK-LABEL: @split(
; CHECK-NEXT:  %1 = getelementptr inbounds nuw i8, ptr %p, i64 4
; CHECK-NEXT:  %2 = sext i32 %i to i64
; CHECK-NEXT:  %r = getelementptr inbounds i16, ptr %1, i64 %2
; CHECK-NEXT:  ret ptr %r
define ptr @split(ptr %p, i32 %i) {
  %r = getelementptr inbounds { i32, [8 x i16] }, ptr %p, i32 0, i32 1, i32 %i
  ret ptr %r
}

; CHECK-LABEL: @length(
; CHECK-NEXT:  ret i64 %n
define i64 @length(ptr %p, i64 %n) {
  %e = getelementptr inbounds i32, ptr %p, i64 %n
  %a = ptrtoint ptr %e to i64
  %b = ptrtoint ptr %p to i64
  %d = sub i64 %a, %b
  %r = sdiv exact i64 %d, 4
  ret i64 %r
}

; CHECK-LABEL: @wrapping_order_stays(
; CHECK-NEXT:  %e = getelementptr i32, ptr %p, i64 %n
; CHECK-NEXT:  %r = icmp ult ptr %p, %e
; CHECK-NEXT:  ret i1 %r
define i1 @wrapping_order_stays(ptr %p, i64 %n) {
  %e = getelementptr i32, ptr %p, i64 %n
  %r = icmp ult ptr %p, %e
  ret i1 %r
}

; CHECK-LABEL: @object_size(
; CHECK-NEXT:  ret i64 3
define i64 @object_size() {
  %r = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @text, i64 1), i1 false, i1 true, i1 false)
  ret i64 %r
}
