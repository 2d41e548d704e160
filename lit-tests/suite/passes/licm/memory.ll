; What alias analysis and the front end's promises allow, each beside a load that must stay.
; RUN: mini-opt %s -passes=licm | FileCheck %s

declare ptr @llvm.invariant.start.p0(i64, ptr)
declare void @use(i32)

; Stores to the second halves of pairs spare any first half.
; CHECK-LABEL: @strided(
; CHECK:       %first = load
; CHECK:       loop:
; CHECK:       %second = load
define i32 @strided(ptr %pairs) {
entry:
  %other = getelementptr i8, ptr %pairs, i64 12
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %first = load i32, ptr %pairs
  %second = load i32, ptr %other
  %sum = add i32 %first, %second
  %half = getelementptr { i32, i32 }, ptr %pairs, i64 %i, i32 1
  store i32 %sum, ptr %half
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; CHECK-LABEL: @frozen(
; CHECK:       %covered = load
; CHECK:       loop:
; CHECK:       %overhanging = load
define void @frozen(ptr %p, ptr %q, i1 %c) {
entry:
  %0 = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  %1 = call ptr @llvm.invariant.start.p0(i64 2, ptr %q)
  br label %loop
loop:
  %covered = load i32, ptr %p
  %overhanging = load i32, ptr %q
  call void @use(i32 %covered)
  call void @use(i32 %overhanging)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @sunk(
; CHECK:       loop:
; CHECK:       %changing = load
; CHECK:       done:
; CHECK:       %steady.le = load
define i32 @sunk(ptr noalias %in, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %in, i64 %i
  %to = getelementptr i32, ptr %out, i64 %i
  %steady = load i32, ptr %from
  %changing = load i32, ptr %to
  store i32 0, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  %sum = add i32 %steady, %changing
  ret i32 %sum
}

; CHECK-LABEL: @unordered(
; CHECK:       %loose.promoted = load atomic i32, ptr %loose unordered
; CHECK:       loop:
; CHECK:       store atomic i32 %b, ptr %strict monotonic
; CHECK:       done:
; CHECK:       store atomic i32 %b.lcssa, ptr %loose unordered
define void @unordered(ptr noalias %loose, ptr noalias %strict, i1 %c) {
entry:
  br label %loop
loop:
  %a = load atomic i32, ptr %loose unordered, align 4
  %b = add i32 %a, 1
  store atomic i32 %b, ptr %loose unordered, align 4
  store atomic i32 %b, ptr %strict monotonic, align 4
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @disabled(
; CHECK:       loop:
; CHECK-NEXT:  %sum = add
define void @disabled(i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %sum = add i32 %x, 1
  call void @use(i32 %sum)
  br i1 %c, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !{!"llvm.licm.disable"}}
