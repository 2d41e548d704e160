; RUN: mini-opt %s -passes=gvn | FileCheck %s
; RUN: mini-opt %s -passes='gvn<no-pre;no-load-pre>' | FileCheck %s --check-prefix=OFF

; OFF-NOT: .pre

declare void @may_exit() memory(inaccessiblemem: readwrite)

; CHECK-LABEL: @critical_edge(
; CHECK:       entry.join_crit_edge:
; CHECK-NEXT:  %value.pre = load i32, ptr %p
; CHECK:       %value = phi i32
define i32 @critical_edge(i1 %c, ptr %p) {
entry:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  br label %join
join:
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @might_not_run(
; CHECK:       call void @may_exit()
; CHECK-NEXT:  %value = load i32, ptr %p
define i32 @might_not_run(i1 %c, ptr %p) {
entry:
  br i1 %c, label %set, label %join
set:
  store i32 1, ptr %p
  br label %join
join:
  call void @may_exit()
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @carried_round_a_loop(
; CHECK:       %old.pre = load i32
; CHECK:       loop:
; CHECK-NOT:   load
; CHECK:       ret void
define void @carried_round_a_loop(ptr %array) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr i32, ptr %array, i64 %i
  %old = load i32, ptr %here
  %next = add i64 %i, 1
  %there = getelementptr i32, ptr %array, i64 %next
  %new = mul i32 %old, 3
  store i32 %new, ptr %there
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @scalar(
; CHECK:       %early = mul i32 %x, %y
; CHECK:       right:
; CHECK-NEXT:  %late.pre = mul i32 %z, %y
; CHECK:       %late.pre-phi = phi i32
define i32 @scalar(i1 %c, i32 %x, i32 %y, i32 %z, ptr %p) {
  br i1 %c, label %left, label %right
left:
  %early = mul nsw i32 %x, %y
  store i32 %early, ptr %p
  br label %join
right:
  br label %join
join:
  %factor = phi i32 [ %x, %left ], [ %z, %right ]
  %late = mul i32 %factor, %y
  ret i32 %late
}
