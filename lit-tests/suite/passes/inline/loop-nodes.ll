; Two latches of one loop still share their node in each inlined copy, as they do without debug info.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=always-inline | FileCheck %s

; CHECK-LABEL: define void @f(
; CHECK:       br i1 %a{{.*}}, !llvm.loop [[FIRST:![0-9]+]]
; CHECK:       br i1 %b{{.*}}, !llvm.loop [[FIRST]]
; CHECK-NOT:   !llvm.loop [[FIRST]]
; CHECK:       ret void
declare i1 @decide()

define internal void @spin() alwaysinline !dbg !10 {
entry:
  br label %head
head:
  %a = call i1 @decide(), !dbg !11
  br i1 %a, label %head, label %latch, !llvm.loop !12
latch:
  %b = call i1 @decide(), !dbg !11
  br i1 %b, label %head, label %done, !llvm.loop !12
done:
  ret void
}

define void @f() !dbg !3 {
  call void @spin(), !dbg !6
  call void @spin(), !dbg !6
  ret void
}

!10 = distinct !DISubprogram(name: "spin", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 9, scope: !10)
!12 = distinct !{!12, !11, !{!"llvm.loop.mustprogress"}}
