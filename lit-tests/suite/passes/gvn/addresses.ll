; RUN: mini-opt %s -passes=gvn | FileCheck %s
; Pointers to one address may differ in what they can access, and in whether they are poison.

declare void @use(ptr, ptr)

; CHECK-LABEL: @neighbours(
; CHECK:       store i32 1, ptr %b
; CHECK-NEXT:  ret i32 1
define i32 @neighbours() {
  %a = alloca i32
  %b = alloca i32
  store i32 0, ptr %b
  %end = getelementptr i8, ptr %a, i64 4
  %x = ptrtoint ptr %end to i64
  %y = ptrtoint ptr %b to i64
  %same = icmp eq i64 %x, %y
  br i1 %same, label %then, label %else
then:
  %p = inttoptr i64 %y to ptr
  store i32 1, ptr %p
  %loaded = load i32, ptr %b
  ret i32 %loaded
else:
  ret i32 1
}

; CHECK-LABEL: @detour(
; CHECK:       @use(ptr %first, ptr %second)
define void @detour(ptr %p) {
  %first = getelementptr inbounds [4 x i8], ptr %p, i64 100, i64 -396
  %second = getelementptr inbounds i8, ptr %p, i64 4
  call void @use(ptr %first, ptr %second)
  ret void
}

; CHECK-LABEL: @straight(
; CHECK:       @use(ptr %first, ptr %first)
define void @straight(ptr %p) {
  %first = getelementptr inbounds [4 x i8], ptr %p, i64 1, i64 2
  %second = getelementptr inbounds i8, ptr %p, i64 6
  call void @use(ptr %first, ptr %second)
  ret void
}
