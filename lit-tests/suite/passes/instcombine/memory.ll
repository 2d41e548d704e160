; Neighbouring accesses, allocas, the library, and sinking.
; RUN: mini-opt %s -S -passes=instcombine | FileCheck %s

@text = constant [4 x i8] c"abc\00", align 4
declare i64 @strlen(ptr)
declare void @clobber()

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
