; RUN: mini-opt %s -passes=indvars | FileCheck %s

declare void @use(i1, i32)

; CHECK-LABEL: @widened(
; CHECK:       [[N:%.*]] = sext i32 %n to i64
; CHECK:       %indvars.iv = phi i64
; CHECK-NEXT:  [[AHEAD:%.*]] = add nsw i64 %indvars.iv, 2
; CHECK-NEXT:  getelementptr i32, ptr %p, i64 [[AHEAD]]
; CHECK:       icmp slt i64 %indvars.iv.next, [[N]]
define void @widened(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %ahead = add nsw i32 %i, 2
  %index = sext i32 %ahead to i64
  %cell = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %cell
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_wrap(
; CHECK-NOT:   indvars
define void @may_wrap(ptr %p, i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %index = sext i8 %i to i64
  %cell = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %cell
  %next = add i8 %i, 3
  %more = icmp ne i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The sum is 5 + 7 * 34, and its variable dies. The square does not move linearly.
; CHECK-LABEL: @exit_values(
; CHECK-NOT:   %sum
; CHECK:       %square.lcssa = phi
; CHECK-NEXT:  add i32 243, %square.lcssa
define i32 @exit_values() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 5, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, 7
  %square = mul i32 %i, %i
  %next = add i32 %i, 3
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  %both = add i32 %sum.next, %square
  ret i32 %both
}

; Without a guard the count may be negative.
; CHECK-LABEL: @counted(
; CHECK:       select
; CHECK:       loop:
; CHECK-NOT:   %sum
define i32 @counted(i32 %n, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 5, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, %step
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; CHECK-LABEL: @ranges(
; CHECK:       call void @use(i1 true, i32 %i)
; CHECK-NEXT:  %close = icmp ult i32 %i, 9
; CHECK-NEXT:  %folded = urem i32 %i, 9
define void @ranges() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %fits = icmp ult i32 %i, 10
  %same = srem i32 %i, 10
  call void @use(i1 %fits, i32 %same)
  %close = icmp ult i32 %i, 9
  %folded = srem i32 %i, 9
  call void @use(i1 %close, i32 %folded)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @bounds_check(
; CHECK:       call void @use(i1 true, i32 %i)
; CHECK:       call void @use(i1 %other, i32 %i)
define void @bounds_check(i32 %n, i32 %m) {
entry:
  %any = icmp ne i32 %n, 0
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %own = icmp ult i32 %i, %n
  call void @use(i1 %own, i32 %i)
  %other = icmp ult i32 %i, %m
  call void @use(i1 %other, i32 %i)
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @twins(
; CHECK:       %apart = phi
; CHECK-NOT:   %twin = phi
; CHECK:       %next = add i32 %i, 1
define void @twins(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %apart = phi i32 [ 1, %entry ], [ %apart.next, %loop ]
  %twin = phi i32 [ 0, %entry ], [ %twin.next, %loop ]
  call void @use(i1 %c, i32 %i)
  call void @use(i1 %c, i32 %apart)
  call void @use(i1 %c, i32 %twin)
  %next = add nsw i32 %i, 1
  %apart.next = add i32 %apart, 1
  %twin.next = add i32 %twin, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}
