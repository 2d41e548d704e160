; RUN: mini-opt %s -passes=licm | FileCheck %s

@a = global i32 0
@b = global i32 0
declare void @may_throw() willreturn memory(inaccessiblemem: write)
declare void @clobber() nounwind willreturn

; Loads and stores come out in program order.
; CHECK-LABEL: @scalar(
; CHECK:       %b.promoted = load i32, ptr @b
; CHECK-NEXT:  %a.promoted = load i32, ptr @a
; CHECK:       loop:
; CHECK-NOT:   ptr @
; CHECK:       done:
; CHECK:       store i32 %sum.lcssa, ptr @b
; CHECK-NEXT:  store i32 %x{{[0-9]*}}.lcssa, ptr @a
define void @scalar(i1 %c) {
entry:
  br label %loop
loop:
  %x = load i32, ptr @b
  %y = load i32, ptr @a
  %sum = add i32 %x, %y
  store i32 %sum, ptr @b
  store i32 %x, ptr @a
  br i1 %c, label %loop, label %done
done:
  ret void
}

; The store may never run, and %p may be read-only or shared, so only the load goes.
; CHECK-LABEL: @load_only(
; CHECK:       %p.promoted = load i32, ptr %p
; CHECK:       [[X:%.*]] = phi i32 [ %next, %latch ], [ %p.promoted, %entry ]
; CHECK-NEXT:  %next = add i32 [[X]], 1
; CHECK:       latch:
; CHECK-NEXT:  store i32 %next, ptr %p
; CHECK:       done:
; CHECK-NEXT:  ret void
define void @load_only(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  %next = add i32 %x, 1
  br i1 %c, label %latch, label %done
latch:
  store i32 %next, ptr %p
  br label %loop
done:
  ret void
}

; The same shape is fully promoted where the memory is the function's own.
; CHECK-LABEL: @own_memory(
; CHECK:       latch:
; CHECK-NEXT:  br label %loop
; CHECK:       done:
; CHECK-NEXT:  phi
; CHECK-NEXT:  store i32
define i32 @own_memory(i1 %c) {
entry:
  %p = alloca i32
  br label %loop
loop:
  %x = load i32, ptr %p
  %next = add i32 %x, 1
  br i1 %c, label %latch, label %done
latch:
  store i32 %next, ptr %p
  br label %loop
done:
  %last = load i32, ptr %p
  ret i32 %last
}

; CHECK-LABEL: @seen_after_unwinding(
; CHECK:       loop:
; CHECK-NOT:   load
; CHECK:       store i32 %next, ptr @a
; CHECK-NEXT:  call void @may_throw()
define void @seen_after_unwinding(i1 %c) {
entry:
  br label %loop
loop:
  %x = load i32, ptr @a
  %next = add i32 %x, 1
  store i32 %next, ptr @a
  call void @may_throw()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @clobbered(
; CHECK:       loop:
; CHECK-NEXT:  %x = load
define void @clobbered(i1 %c) {
entry:
  br label %loop
loop:
  %x = load i32, ptr @a
  %next = add i32 %x, 1
  store i32 %next, ptr @a
  call void @clobber()
  br i1 %c, label %loop, label %done
done:
  ret void
}
