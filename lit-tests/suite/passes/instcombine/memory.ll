; Addresses, neighbouring accesses, allocas, the library, and sinking.
; RUN: mini-opt %s -S -passes=instcombine | FileCheck %s

@text = constant [4 x i8] c"abc\00", align 4
declare i64 @strlen(ptr)
declare void @clobber()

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

; CHECK-LABEL: @word_copy(
; CHECK-NEXT:  %1 = load i32, ptr %q, align 1
; CHECK-NEXT:  store i32 %1, ptr %p, align 4
; CHECK-NEXT:  ret i32 %1
define i32 @word_copy(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %q, i64 4, i1 false)
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @volatile_copy_stays(
; CHECK-NEXT:  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 true)
; CHECK-NEXT:  ret i32 0
define i32 @volatile_copy_stays(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 true)
  ret i32 0
}

; CHECK-LABEL: @aliased_stays(
; CHECK-NEXT:  store i32 1, ptr %p, align 4
; CHECK-NEXT:  store i32 2, ptr %q, align 4
; CHECK-NEXT:  %r = load i32, ptr %p, align 4
; CHECK-NEXT:  ret i32 %r
define i32 @aliased_stays(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @only_written(
; CHECK-NEXT:  ret i32 0
define i32 @only_written(i64 %i) {
  %a = alloca [9 x i8]
  %p = getelementptr i8, ptr %a, i64 %i
  store i8 1, ptr %p
  ret i32 0
}

; CHECK-LABEL: @copy_of_constant(
; CHECK-NEXT:  %p = getelementptr i8, ptr @text, i64 %i
; CHECK-NEXT:  %r = load i8, ptr %p, align 1
; CHECK-NEXT:  ret i8 %r
define i8 @copy_of_constant(i64 %i) {
  %a = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @text, i64 4, i1 false)
  %p = getelementptr i8, ptr %a, i64 %i
  %r = load i8, ptr %p
  ret i8 %r
}

; CHECK-LABEL: @object_size(
; CHECK-NEXT:  ret i64 3
define i64 @object_size() {
  %r = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @text, i64 1), i1 false, i1 true, i1 false)
  ret i64 %r
}

; CHECK-LABEL: @string_length(
; CHECK-NEXT:  ret i64 3
define i64 @string_length() {
  %r = call i64 @strlen(ptr @text)
  ret i64 %r
}

; CHECK-LABEL: @not_the_library(
; CHECK-NEXT:  %r = call i64 @strlen(ptr @text)
; CHECK-NEXT:  ret i64 %r
define i64 @not_the_library() {
  %r = call i64 @strlen(ptr @text) nobuiltin
  ret i64 %r
}

; CHECK-LABEL: @sunk(
; CHECK-NEXT:  %early = load i32, ptr %p, align 4
; CHECK-NEXT:  call void @clobber()
; CHECK-NEXT:  br i1 %c, label %unused, label %used
; CHECK:       unused:
; CHECK-NEXT:  ret i32 0
; CHECK:       used:
; CHECK-NEXT:  %late = load i32, ptr %q, align 4
; CHECK-NEXT:  %r = add i32 %early, %late
; CHECK-NEXT:  ret i32 %r
define i32 @sunk(ptr %p, ptr %q, i1 %c) {
  %early = load i32, ptr %p
  call void @clobber()
  %late = load i32, ptr %q
  %r = add i32 %early, %late
  br i1 %c, label %unused, label %used
unused:
  ret i32 0
used:
  ret i32 %r
}
