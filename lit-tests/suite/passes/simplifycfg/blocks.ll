; RUN: mini-opt %s -S -passes=simplifycfg | FileCheck %s

declare void @use(i32)
declare void @die() noreturn

; CHECK-LABEL: @constants(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  ret i32 2
define i32 @constants() {
entry:
  br i1 false, label %cycle, label %choose
cycle:
  call void @use(i32 0)
  br label %cycle
choose:
  switch i32 7, label %one [ i32 7, label %two ]
one:
  br label %join
two:
  br label %join
join:
  %r = phi i32 [ 1, %one ], [ 2, %two ]
  ret i32 %r
}

; Both empty blocks cannot go: %entry would give the phi two values.
; CHECK-LABEL: @forwarded(
; CHECK:       switch i32 %x, label %work [
; CHECK-NEXT:    i32 1, label %join
; CHECK-NEXT:    i32 5, label %second
; CHECK:       %r = phi i32 [ 0, %work ], [ 1, %entry ], [ 2, %second ]
define i32 @forwarded(i32 %x) {
entry:
  switch i32 %x, label %work [ i32 1, label %first  i32 5, label %second ]
work:
  call void @use(i32 0)
  br label %join
first:
  br label %join
second:
  br label %join
join:
  %r = phi i32 [ 0, %work ], [ 1, %first ], [ 2, %second ]
  ret i32 %r
}

; The latch goes and hands on its metadata. The preheader stays.
; CHECK-LABEL: @loop(
; CHECK:       br i1 %c, label %preheader, label %exit
; CHECK:       br i1 %more, label %header, label %exit, !llvm.loop
; RUN: mini-opt %s -S -passes='simplifycfg<no-keep-loops>' | FileCheck %s --check-prefix=BARE
; BARE:        br i1 %c, label %header, label %exit
define void @loop(i1 %c, i1 %more) {
entry:
  br i1 %c, label %preheader, label %exit
preheader:
  br label %header
header:
  call void @use(i32 0)
  br i1 %more, label %latch, label %exit
latch:
  br label %header, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @dead_ends(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  call void @die()
; CHECK-NEXT:  unreachable
; CHECK-NEXT:  }
define void @dead_ends(i1 %c) {
entry:
  br i1 %c, label %undefined, label %fatal
undefined:
  store i32 0, ptr null
  ret void
fatal:
  call void @die()
  call void @use(i32 0)
  ret void
}

; CHECK-LABEL: @null_is_an_address(
; CHECK-NEXT:  store i32 0, ptr null
; CHECK-NEXT:  ret void
define void @null_is_an_address() null_pointer_is_valid {
  store i32 0, ptr null
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
