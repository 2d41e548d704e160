; RUN: mini-opt %s -passes=adce | FileCheck %s

declare void @effect()

; CHECK-LABEL: @dead_diamond(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  br label %join
; CHECK-EMPTY:
; CHECK-NEXT:  join:
; CHECK-NEXT:  ret i32 %x
define i32 @dead_diamond(i32 %x) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %unused = phi i32 [ 1, %entry ], [ 2, %then ]
  ret i32 %x
}

; CHECK-LABEL: @live_phi(
; CHECK:       br i1 %c
define i32 @live_phi(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %used = phi i32 [ 1, %entry ], [ 2, %then ]
  ret i32 %used
}

; CHECK-LABEL: @dead_cycle(
; CHECK:       loop:
; CHECK-NEXT:  call void @effect()
; CHECK-NEXT:  br i1 %c
define void @dead_cycle(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  call void @effect()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @counted(
; CHECK:       loop:
; CHECK-NEXT:  br label %done
define void @counted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; In steps of two it may miss %n for ever.
; CHECK-LABEL: @perhaps_endless(
; CHECK:       br i1 %more, label %loop
define void @perhaps_endless(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @must_end(
; CHECK:       loop:
; CHECK-NEXT:  br label %done
define void @must_end(i1 %c) mustprogress {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}
