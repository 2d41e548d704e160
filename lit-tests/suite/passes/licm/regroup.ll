; RUN: mini-opt %s -passes=licm | FileCheck %s

declare void @use(i64, ptr)

; CHECK-LABEL: @regrouped(
; CHECK:       %invariant.op = add i64 %a, %b
; CHECK-NEXT:  %invariant.gep = getelementptr i8, ptr %base, i64 %b
; CHECK:       %outer.reass = add i64 %i, %invariant.op
; CHECK-NEXT:  %gep = getelementptr i32, ptr %invariant.gep, i64 %i
define void @regrouped(ptr %base, i64 %a, i64 %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %inner = add nsw i64 %i, %a
  %outer = add nsw i64 %b, %inner
  %row = getelementptr inbounds i32, ptr %base, i64 %i
  %cell = getelementptr inbounds i8, ptr %row, i64 %b
  call void @use(i64 %outer, ptr %cell)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A narrow index would lose its flags, and a constant offset is free.
; CHECK-LABEL: @left_alone(
; CHECK-NOT:   invariant
define void @left_alone(ptr %base, i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inner = add nsw i32 %i, %a
  %outer = add nsw i32 %inner, %b
  %wide = sext i32 %outer to i64
  %row = getelementptr i32, ptr %base, i32 %i
  %cell = getelementptr i8, ptr %row, i64 4
  call void @use(i64 %wide, ptr %cell)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @bounds(
; CHECK:       %invariant.umin = call i64 @llvm.umin.i64(i64 %a, i64 %b.fr)
; CHECK:       %both = icmp ult i64 %i, %invariant.umin
; CHECK:       %mixed = and i1
define void @bounds(i64 %a, i64 %b) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %first = icmp ult i64 %i, %a
  %second = icmp ugt i64 %b, %i
  %both = select i1 %first, i1 %second, i1 false
  br i1 %both, label %latch, label %done
latch:
  %next = add i64 %i, 1
  %signed = icmp slt i64 %next, %a
  %unsigned = icmp ult i64 %next, %b
  %mixed = and i1 %signed, %unsigned
  br i1 %mixed, label %loop, label %done
done:
  ret void
}
