; RUN: mini-opt %s -passes=gvn | FileCheck %s
; RUN: mini-opt %s -passes=early-cse | FileCheck %s
; A store is needed again if its memory may have begun a new life.

declare void @use(ptr)

; CHECK-LABEL: @renewed(
; CHECK:       lifetime.end
; CHECK:       store i32 7
define void @renewed(i1 %c, ptr %other) {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  %p = select i1 %c, ptr %a, ptr %other
  store i32 7, ptr %p
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 7, ptr %p
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @another_renewed(
; CHECK:       lifetime.start
; CHECK-NEXT:  call void @use
define void @another_renewed(ptr %p) {
  %a = alloca i32
  store i32 7, ptr %p
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 7, ptr %p
  call void @use(ptr %a)
  ret void
}
