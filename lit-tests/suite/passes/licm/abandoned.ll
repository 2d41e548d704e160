; Memory that is freed in the loop, or seen by a caller that a longjmp returns to.
; RUN: mini-opt %s -passes=licm | FileCheck %s

declare void @release_if(i1, ptr) nounwind willreturn
declare void @may_jump() nounwind
declare void @returns() nounwind willreturn

; CHECK-LABEL: @invariant_load_stays_above_free(
; CHECK:       load i32
; CHECK-NEXT:  call void @release_if
define i32 @invariant_load_stays_above_free(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %last = icmp eq i64 %next, %n
  %element = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %element, !invariant.load !{}
  call void @release_if(i1 %last, ptr %p)
  br i1 %last, label %done, label %loop
done:
  ret i32 %value
}

; CHECK-LABEL: @store_stays_above_longjmp(
; CHECK:       store i32 1
; CHECK-NEXT:  call void @may_jump()
define void @store_stays_above_longjmp(ptr noalias %p, i1 %c) {
entry:
  br label %loop
loop:
  call void @returns()
  store i32 1, ptr %p
  call void @may_jump()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @store_sinks_past_other_calls(
; CHECK:       done:
; CHECK-NEXT:  store i32 1
define void @store_sinks_past_other_calls(ptr noalias %p, i1 %c) {
entry:
  br label %loop
loop:
  call void @returns()
  store i32 1, ptr %p
  call void @returns()
  br i1 %c, label %loop, label %done
done:
  ret void
}
