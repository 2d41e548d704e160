; Intrinsics get the names and attributes that LLVM gives them, declared or not.
; RUN: mini-opt %s | FileCheck %s

; CHECK-LABEL: @f(
; CHECK-NEXT: call i8 @llvm.umax.i8(i8 %x, i8 1)
; CHECK-NEXT: call <2 x i16> @llvm.umax.v2i16(<2 x i16> %v, <2 x i16> %v)
; CHECK-NEXT: call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i1 false)
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 2, i1 false)
; CHECK-NEXT: call void @llvm.dbg.stoppoint(i8 %x)
define void @f(i8 %x, <2 x i16> %v, ptr %p) {
  call i8 @llvm.umax(i8 %x, i8 1)
  call <2 x i16> @llvm.umax(<2 x i16> %v, <2 x i16> %v)
  call { i8, i1 } @llvm.uadd.with.overflow(i8 %x, i8 1)
  call void @llvm.memcpy.p0i8.p0i8.i64(ptr %p, ptr %p, i64 1, i1 false)
  call void @llvm.memcpy.p0i32.p0i8.i64(ptr %p, ptr %p, i64 2, i1 false)
  call void @llvm.dbg.stoppoint(i8 %x)
  ret void
}

; CHECK:      {{^}}declare void @llvm.dbg.stoppoint(i8){{$}}
; CHECK:      declare void @llvm.trap() #[[TRAP:[0-9]]]
; CHECK:      declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #
; CHECK-NOT:  @llvm.memcpy
; CHECK:      attributes #[[TRAP]] = { cold noreturn nounwind memory(inaccessiblemem: write) }
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare void @llvm.memcpy.p0i32.p0i8.i64(i32*, i8*, i64, i1)
declare void @llvm.dbg.stoppoint(i8)
declare void @llvm.trap() readnone
