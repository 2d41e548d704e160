; A loop's node loses its locations, and goes altogether if it holds nothing else.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=strip-debug | FileCheck %s --implicit-check-not=!DI

; CHECK: br i1 %c, label %first, label %second{{$}}
; CHECK: br label %second, !llvm.loop [[LOOP:![0-9]+]]
; CHECK: [[LOOP]] = distinct !{[[LOOP]], {{![0-9]+}}}
define void @f(i1 %c) !dbg !3 {
entry:
  br label %first
first:
  br i1 %c, label %first, label %second, !llvm.loop !20
second:
  br label %second, !llvm.loop !21
}

!20 = distinct !{!20, !6}
!21 = distinct !{!21, !6, !{!"llvm.loop.mustprogress"}}
