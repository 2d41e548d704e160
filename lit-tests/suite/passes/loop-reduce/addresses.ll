; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=loop-reduce | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; One pointer replaces the counter, its extension and the multiplication. The counter is recovered from it.
; CHECK-LABEL: @f(
; CHECK:       [[END:%.*]] = getelementptr i8, ptr %p, i64 2400
; CHECK:       loop:
; CHECK-NEXT:  %lsr.iv = phi ptr [ %p, %entry ], [ %lsr.iv.next, %loop ]
; CHECK-NEXT:  #dbg_value(!DIArgList(ptr %lsr.iv, ptr [[END]]), {{.*}} DW_OP_constu, 6148914691236517205, DW_OP_mul, DW_OP_constu, 3, DW_OP_shr, {{.*}} DW_OP_plus_uconst, 100, DW_OP_stack_value),
; CHECK-NEXT:  store i32 0, ptr %lsr.iv
; CHECK-NEXT:  %lsr.iv.next = getelementptr i8, ptr %lsr.iv, i64 24
; CHECK-NEXT:  %exitcond = icmp ne ptr %lsr.iv.next, [[END]]
define void @f(ptr noundef %p) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_value(i32 %i, !7, !DIExpression(), !6)
  %wide = sext i32 %i to i64
  %at = getelementptr [6 x i32], ptr %p, i64 %wide
  store i32 0, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The counter may wrap, so its extension is not linear.
; CHECK-LABEL: @wrapping(
; CHECK:       %i = phi i32
; CHECK-NEXT:  %wide = sext i32 %i to i64
define void @wrapping(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %at = getelementptr [6 x i32], ptr %p, i64 %wide
  store i32 0, ptr %at
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; x86 scales an index by four for nothing, so there is nothing to gain.
; CHECK-LABEL: @already_cheap(
; CHECK-NOT:   lsr.iv
define void @already_cheap(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %q, i64 %i
  %to = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
