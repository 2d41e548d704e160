; RUN: mini-opt %s -passes=inline | FileCheck %s --implicit-check-not=@twice --implicit-check-not=@pick
; RUN: mini-opt %s -passes=inline -disable-output -pass-remarks=inline -pass-remarks-missed=inl 2>&1 \
; RUN:   | FileCheck %s --check-prefix=WHY

declare void @sink(i32)
declare i32 @setjmp(ptr) returns_twice

define internal i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}

; CHECK-LABEL: define i32 @straight(
; CHECK-NEXT:  %sum.i{{.*}} = add i32 %n, %n
; CHECK-NEXT:  %sum.i = add
; CHECK-NEXT:  ret i32 %sum.i
; WHY: remark: @straight: @twice inlined, at a cost of -6 [inline]
define i32 @straight(i32 %n) {
  %a = call i32 @twice(i32 %n)
  %b = call i32 @twice(i32 %a)
  ret i32 %b
}

define i32 @sign(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %minus, label %plus
minus:
  ret i32 -1
plus:
  ret i32 1
}

; CHECK-LABEL: define i32 @two_returns(
; CHECK:       sign.exit:
; CHECK-NEXT:  %s = phi i32 [ -1, %minus.i ], [ 1, %plus.i ]
define i32 @two_returns(i32 %n) {
  %s = call i32 @sign(i32 %n)
  ret i32 %s
}

define i32 @large(i32 %mode) {
entry:
  switch i32 %mode, label %slow [ i32 0, label %done
                                  i32 1, label %done ]
slow:
  call void @sink(i32 1)
  call void @sink(i32 2)
  call void @sink(i32 3)
  call void @sink(i32 4)
  call void @sink(i32 5)
  call void @sink(i32 6)
  call void @sink(i32 7)
  call void @sink(i32 8)
  br label %done
done:
  %result = phi i32 [ 7, %entry ], [ 7, %entry ], [ 8, %slow ]
  ret i32 %result
}

; Only what the constant reaches is counted, and copied.
; CHECK-LABEL: define i32 @constant_argument(
; CHECK-NOT:   @sink
; CHECK:       phi i32 [ 7, %entry ]{{$}}
; CHECK:       call i32 @large(i32 %n)
; WHY: missed: @constant_argument: @large not inlined: it is too large
define i32 @constant_argument(i32 %n) {
entry:
  %cheap = call i32 @large(i32 1)
  %dear = call i32 @large(i32 %n)
  ret i32 %cheap
}

define internal i32 @pick(ptr %function) {
  %r = call i32 %function(i32 5)
  ret i32 %r
}

; CHECK-LABEL: define i32 @becomes_direct(
; CHECK-NOT:   call
; CHECK:       ret i32 1
define i32 @becomes_direct() {
  %r = call i32 @pick(ptr @sign)
  ret i32 %r
}

define weak void @replaceable() {
  ret void
}

define void @marked() noinline {
  ret void
}

define void @needs_avx() "target-features"="+avx" {
  ret void
}

define void @sanitized() sanitize_address {
  ret void
}

define void @jumps(ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  ret void
}

define void @grows(i8 %n) {
  %array = alloca i8, i8 %n
  ret void
}

define void @countdown(i1 %again) {
  br i1 %again, label %more, label %done
more:
  call void @countdown(i1 false)
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @near_misses(
; CHECK-COUNT-7: call void @
; WHY: @near_misses: @countdown not inlined: it is recursive
; WHY: @grows not inlined: it has a dynamic alloca
; WHY: @jumps not inlined: a call in it cannot be copied
; WHY: @sanitized not inlined: their attributes differ
; WHY: @needs_avx not inlined: it needs other target features
; WHY: @marked not inlined: it is marked noinline
; WHY: @replaceable not inlined: another definition may replace it
define void @near_misses(ptr %p, i8 %n, i1 %c) {
  call void @replaceable()
  call void @marked()
  call void @needs_avx()
  call void @sanitized()
  call void @jumps(ptr %p)
  call void @grows(i8 %n)
  call void @countdown(i1 %c)
  ret void
}

; CHECK-LABEL: define void @has_more_features(
; CHECK-NEXT:  ret void
define void @has_more_features() "target-features"="+avx,+avx2" {
  call void @needs_avx()
  ret void
}
