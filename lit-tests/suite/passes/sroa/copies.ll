; RUN: mini-opt %s -passes=sroa | FileCheck %s
target datalayout = "e-i64:64"

; The type of a piece travels along the copies, so that the pointer never becomes an integer.
; CHECK-LABEL: @chain(
; CHECK-NEXT:  [[FIELD:%.*]] = getelementptr inbounds i8, ptr %from, i64 8
; CHECK-NEXT:  [[VALUE:%.*]] = load ptr, ptr [[FIELD]], align 8
; CHECK-NEXT:  ret ptr [[VALUE]]
define ptr @chain(ptr %from) {
  %first = alloca [16 x i8], align 8
  %second = alloca [16 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %first, ptr align 8 %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %second, ptr align 8 %first, i64 16, i1 false)
  %field = getelementptr i8, ptr %second, i64 8
  %value = load ptr, ptr %field
  ret ptr %value
}

; CHECK-LABEL: @filled(
; CHECK-NEXT:  ret i32 16843009
define i32 @filled() {
  %array = alloca [100 x i32]
  call void @llvm.memset.p0.i64(ptr %array, i8 1, i64 400, i1 false)
  %element = getelementptr i32, ptr %array, i64 50
  %value = load i32, ptr %element
  ret i32 %value
}

; CHECK-LABEL: @large_remainder(
; CHECK-NEXT:  [[REST:%.*]] = alloca [56 x i8], align 8
; CHECK-NEXT:  call void @llvm.lifetime.start.p0(ptr [[REST]])
; CHECK:       call void @llvm.memcpy.p0.p0.i64(ptr align 8 [[REST]], ptr align 1 {{.*}}, i64 56, i1 false)
; CHECK:       store i64 %tag, ptr %to
; CHECK:       call void @llvm.memcpy.p0.p0.i64(ptr align 1 {{.*}}, ptr align 8 [[REST]], i64 56, i1 false)
define void @large_remainder(ptr %from, ptr %to, i64 %tag) {
  %copy = alloca [64 x i8], align 16
  call void @llvm.lifetime.start.p0(ptr %copy)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %copy, ptr %from, i64 64, i1 false)
  store i64 %tag, ptr %copy
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr align 16 %copy, i64 64, i1 false)
  call void @llvm.lifetime.end.p0(ptr %copy)
  ret void
}

; CHECK-LABEL: @only_copied(
; CHECK-NEXT:  [[VALUE:%.*]] = load i32, ptr %from
; CHECK-NEXT:  store i32 [[VALUE]], ptr %to
define void @only_copied(ptr %from, ptr %to) {
  %copy = alloca [4 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %from, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %copy, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @overlaps_itself(
; CHECK-NEXT:  %array = alloca [3 x i32]
define i32 @overlaps_itself(i32 %x) {
  %array = alloca [3 x i32]
  %rest = getelementptr i8, ptr %array, i64 4
  store i32 %x, ptr %array
  call void @llvm.memmove.p0.p0.i64(ptr %rest, ptr %array, i64 8, i1 false)
  %value = load i32, ptr %rest
  ret i32 %value
}
