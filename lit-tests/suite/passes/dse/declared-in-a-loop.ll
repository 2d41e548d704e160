; The stored value stands in for a missed store only behind it. The next iteration's declaration is not behind it.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=dse | FileCheck %s

; CHECK:      loop:
; CHECK:      #dbg_value({{.*}} poison, [[A:![0-9]+]],
; CHECK-NEXT: call void @stop()
; CHECK-NEXT: %next = add i32 %i, 1
; CHECK-NEXT: #dbg_value(i32 %next, [[A]],
; CHECK-NEXT: call void @stop()
define void @f() !dbg !3 {
entry:
  %a = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
    #dbg_declare(ptr %a, !7, !DIExpression(), !6)
  call void @stop(), !dbg !6
  %next = add i32 %i, 1
  store i32 %next, ptr %a
  call void @stop(), !dbg !6
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void, !dbg !6
}

declare void @stop() nounwind willreturn memory(inaccessiblemem: readwrite)
