; RUN: cat %s %S/../../Inputs/debug-tail.ll > %t
; RUN: mini-opt %t -passes=schedule | FileCheck %s --check-prefix=LATENCY
; RUN: mini-opt %t -passes='schedule<pressure>' | FileCheck %s --check-prefix=PRESSURE

; The quotient rises above the call, but the call must still see the old value of `a`.
; LATENCY:      %slow = udiv
; LATENCY:      #dbg_value(i32 1, [[A:![0-9]+]],
; LATENCY-NOT:  #dbg_value({{.*}}, [[A]],
; LATENCY:      call void @probe()
; LATENCY-NEXT: #dbg_value({{.*}}, [[A]],

; The loaded value of `b` sinks below the call, which must not see its previous one.
; PRESSURE:      #dbg_value(i32 poison, [[B:![0-9]+]],
; PRESSURE:      call void @probe()
; PRESSURE:      %late = load
; PRESSURE-NEXT: #dbg_value(i32 %late, [[B]],
declare void @probe() nounwind willreturn memory(inaccessiblemem: write)
declare void @both(i32, i32) nounwind willreturn memory(inaccessiblemem: write)

define i32 @f(ptr %p, i32 %x) !dbg !3 {
    #dbg_value(i32 2, !8, !DIExpression(), !6)
  %u = load i32, ptr %p
  %late = load i32, ptr %p
    #dbg_value(i32 %late, !8, !DIExpression(), !6)
  %v = add i32 %u, 1
  call void @both(i32 %u, i32 %v), !dbg !6
    #dbg_value(i32 1, !7, !DIExpression(), !6)
  call void @probe(), !dbg !6
  %slow = udiv i32 %x, 7
    #dbg_value(i32 %slow, !7, !DIExpression(), !6)
  call void @both(i32 %slow, i32 %late), !dbg !6
  ret i32 0
}
