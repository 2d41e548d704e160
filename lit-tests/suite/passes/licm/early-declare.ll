; A declare may stand before its alloca. The value record that a pass makes of it may not.
; RUN: cat %s %S/../../Inputs/debug-tail.ll > %t.ll
; RUN: mini-opt %t.ll -passes=licm | FileCheck %s
; RUN: mini-opt %t.ll -passes=dse,sroa -disable-output

; CHECK-NOT: #dbg_{{.*}}(ptr %pair
; CHECK:     %pair = alloca
; CHECK:     %high.promoted = load
define i64 @f(i1 %c) !dbg !3 {
entry:
    #dbg_declare(ptr %pair, !9, !DIExpression(), !6)
  %pair = alloca i64, align 8
  store i64 1, ptr %pair
  store i64 0, ptr %pair
  %high = getelementptr i8, ptr %pair, i64 4
  br label %loop
loop:
  %x = load i32, ptr %high
  %next = add i32 %x, 1
  store i32 %next, ptr %high
  br i1 %c, label %loop, label %done
done:
  %both = load i64, ptr %pair
  ret i64 %both
}
