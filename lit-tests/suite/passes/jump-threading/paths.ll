; RUN: mini-opt %s -S -passes=jump-threading | FileCheck %s

declare i32 @next()
declare i32 @once() noduplicate

; %payload is used after the test, so its two copies meet in a phi.
; CHECK-LABEL: @tagged(
; CHECK:       test.thread:
; CHECK-NEXT:  br label %some
; CHECK:       some:
; CHECK-NEXT:  [[MERGED:%.*]] = phi i32 {{.*}}[ 7, %test.thread ]
; CHECK-NEXT:  ret i32 [[MERGED]]
define i32 @tagged(i1 %c) {
entry:
  br i1 %c, label %ask, label %test
ask:
  %answer = call i32 @next()
  br label %test
test:
  %tag = phi i32 [ 1, %entry ], [ %answer, %ask ]
  %payload = add i32 %tag, 6
  %is_none = icmp eq i32 %tag, 0
  br i1 %is_none, label %none, label %some
some:
  ret i32 %payload
none:
  ret i32 0
}

; CHECK-LABEL: @implied(
; CHECK:       br i1 %small, label %ask, label %test
; CHECK:       test.thread:
; CHECK-NEXT:  br label %yes
; CHECK:       br i1 %medium
define i32 @implied(i32 %x) {
entry:
  %small = icmp ult i32 %x, 5
  br i1 %small, label %ask, label %test
ask:
  call i32 @next()
  br label %test
test:
  %medium = icmp ult i32 %x, 9
  br i1 %medium, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

; CHECK-LABEL: @header(
; CHECK-NOT:   thread
define void @header() {
entry:
  br label %loop
loop:
  %state = phi i32 [ 1, %entry ], [ %answer, %body ]
  %done = icmp eq i32 %state, 0
  br i1 %done, label %exit, label %body
body:
  %answer = call i32 @next()
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @not_to_be_copied(
; CHECK-NOT:   thread
define i32 @not_to_be_copied(i1 %c) {
entry:
  br i1 %c, label %other, label %test
other:
  br label %test
test:
  %flag = phi i1 [ true, %entry ], [ false, %other ]
  call i32 @once()
  br i1 %flag, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}
