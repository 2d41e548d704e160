; RUN: mini-opt %s -passes=licm | FileCheck %s
; RUN: mini-opt %s -passes='licm<no-allowspeculation>' | FileCheck %s --check-prefix=SURE

@g = global i32 0
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: write)
declare void @may_stop() memory(inaccessiblemem: write)
declare i32 @reads(ptr) nounwind willreturn memory(argmem: read)

; In a block that may not run, only what is safe anywhere moves, and without its promises.
; CHECK-LABEL: @conditional(
; CHECK:       %sum = add
; CHECK-NEXT:  %global = load i32, ptr @g, align 4{{$}}
; CHECK:       then:
; CHECK-NEXT:  %quotient = sdiv
; CHECK-NEXT:  %unknown = load
; SURE-LABEL:  @conditional(
; SURE:        then:
; SURE-NEXT:   %sum = add
define void @conditional(i32 %x, ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %then, label %done
then:
  %sum = add i32 %x, 1
  %global = load i32, ptr @g, !noundef !{}
  %quotient = sdiv i32 %sum, %global
  %unknown = load i32, ptr %p
  call void @use(i32 %quotient)
  call void @use(i32 %unknown)
  br label %loop
done:
  ret void
}

; CHECK-LABEL: @until_it_may_stop(
; CHECK:       %early = udiv
; CHECK:       loop:
; CHECK:       %late = udiv
define void @until_it_may_stop(i32 %x) {
entry:
  br label %loop
loop:
  %early = udiv i32 1, %x
  call void @may_stop()
  %late = udiv i32 %early, %x
  call void @use(i32 %late)
  br label %loop
}

; CHECK-LABEL: @aliasing(
; CHECK:       %apart = load
; CHECK-NEXT:  %other.type = load
; CHECK-NEXT:  %called = call
; CHECK:       loop:
; CHECK:       %same.type = load
; CHECK-NEXT:  %watched = load volatile
define void @aliasing(ptr noalias %own, ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  %to = phi ptr [ %q, %entry ], [ %next, %loop ]
  %apart = load i32, ptr %own
  %other.type = load i32, ptr %p, !tbaa !3
  %called = call i32 @reads(ptr %own)
  %same.type = load i32, ptr %p, !tbaa !4
  %watched = load volatile i32, ptr @g
  call void @use(i32 %apart)
  call void @use(i32 %other.type)
  call void @use(i32 %called)
  store i32 %same.type, ptr %to, !tbaa !4
  %next = getelementptr i32, ptr %to, i64 1
  br label %loop
}

; CHECK-LABEL: @sink(
; CHECK:       %kept = load
; CHECK:       done:
; CHECK:       %square.le = mul i32 %kept.lcssa, %kept.lcssa
define i32 @sink(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %kept = load volatile i32, ptr %p
  %square = mul i32 %kept, %kept
  br i1 %c, label %loop, label %done
done:
  ret i32 %square
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"other", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
