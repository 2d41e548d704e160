; RUN: mini-opt %s -S -passes=loop-unroll-full | FileCheck %s

declare i1 @use(i32)

; CHECK-LABEL: @doubling(
; CHECK:       call i1 @use(i32 1)
; CHECK-NEXT:  call i1 @use(i32 2)
; CHECK-NEXT:  call i1 @use(i32 4)
; CHECK-NEXT:  br label %exit
define void @doubling() {
entry:
  br label %loop
loop:
  %bit = phi i32 [ 1, %entry ], [ %next, %loop ]
  call i1 @use(i32 %bit)
  %next = shl i32 %bit, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @early_exit(
; CHECK:       call i1 @use(i32 0)
; CHECK:       call i1 @use(i32 1)
; CHECK-NOT:   call
; CHECK:       phi i32 {{.*}}[ 2, {{.*}}[ 0, {{.*}}[ 1,
define i32 @early_exit() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp ult i32 %i, 2
  br i1 %more, label %latch, label %exit
latch:
  %found = call i1 @use(i32 %i)
  %next = add i32 %i, 1
  br i1 %found, label %exit, label %loop
exit:
  %r = phi i32 [ %i, %loop ], [ %i, %latch ]
  ret i32 %r
}

; CHECK-LABEL: @pointers(
; CHECK-COUNT-3: store i8 0
; CHECK-NEXT:  br label %exit
define void @pointers(ptr %first) {
entry:
  %end = getelementptr i8, ptr %first, i64 3
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i8 0, ptr %p
  %next = getelementptr i8, ptr %p, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @too_long(
; CHECK:       br i1 %more, label %loop
define void @too_long() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i1 @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 500
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @requested(
; CHECK:       call i1 @use(i32 499)
; CHECK-NEXT:  br label %exit
define void @requested() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i1 @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 500
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @forbidden(
; CHECK:       br i1 %more, label %loop
define void @forbidden() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i1 @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %exit, !llvm.loop !1
exit:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.full"}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
