; RUN: mini-opt %s -passes=inline | FileCheck %s

declare void @use(ptr)

define void @has_local() {
  %local = alloca i32
  call void @use(ptr %local)
  ret void
}

; CHECK-LABEL: define void @in_loop(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %local.i = alloca i32
; CHECK:       loop:
; CHECK-NEXT:  call void @llvm.lifetime.start.p0(ptr %local.i)
; CHECK-NEXT:  call void @use(ptr %local.i)
; CHECK-NEXT:  call void @llvm.lifetime.end.p0(ptr %local.i)
define void @in_loop(i1 %again) {
entry:
  br label %loop
loop:
  call void @has_local()
  br i1 %again, label %loop, label %done
done:
  ret void
}

define i32 @overwrites(ptr byval(i32) align 4 %copy) {
  %old = load i32, ptr %copy
  store i32 0, ptr %copy
  ret i32 %old
}

; CHECK-LABEL: define i32 @by_value(
; CHECK:       call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 4, i1 false)
; CHECK:       store i32 0, ptr %copy
define i32 @by_value(ptr %p) {
  %r = call i32 @overwrites(ptr byval(i32) align 4 %p)
  ret i32 %r
}

define void @maybe_use(ptr %p, i1 %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  tail call void @use(ptr %p)
  br label %no
no:
  ret void
}

; An alloca behind the call stays in the entry block, and a call that may now be given one is no tail call.
; CHECK-LABEL: define void @passes_local(
; CHECK-NEXT:  %late = alloca i32
; CHECK:       {{^}}  call void @use(ptr %early)
define void @passes_local(i1 %c) {
  %early = alloca i32
  call void @maybe_use(ptr %early, i1 %c)
  %late = alloca i32
  ret void
}

; CHECK-LABEL: define void @passes_on(
; CHECK:       tail call void @use(ptr %p)
define void @passes_on(ptr %p, i1 %c) {
  tail call void @maybe_use(ptr %p, i1 %c)
  ret void
}

define void @scoped(ptr %to, ptr %from) sspstrong "min-legal-vector-width"="128" {
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %value = load i32, ptr %from, !noalias !0
  store i32 %value, ptr %to, !alias.scope !0
  ret void
}

; Each copy has a scope of its own.
; CHECK-LABEL: define void @scopes(
; CHECK-SAME:  [[ABSORBED:#[0-9]+]]
; CHECK-NEXT:  scope.decl(metadata [[FIRST:![0-9]+]])
; CHECK-NEXT:  !noalias [[FIRST]]
; CHECK-NEXT:  !alias.scope [[FIRST]]
; CHECK-NOT:   [[FIRST]]
; CHECK:       ret void
; CHECK:       attributes [[ABSORBED]] = { sspstrong "min-legal-vector-width"="128" }
define void @scopes(ptr %a, ptr %b) ssp mustprogress "min-legal-vector-width"="0" {
  call void @scoped(ptr %a, ptr %b)
  call void @scoped(ptr %b, ptr %a)
  ret void
}

declare void @llvm.experimental.noalias.scope.decl(metadata)

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
