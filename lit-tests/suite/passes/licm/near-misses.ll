; RUN: mini-opt %s -passes=licm | FileCheck %s

@pair = global [2 x i32] zeroinitializer
declare i32 @reads(ptr) nounwind willreturn memory(argmem: read)
declare void @use(i32) nounwind willreturn memory(inaccessiblemem: write)
declare noalias ptr @malloc(i64)
declare i32 @setjmp(ptr) returns_twice
declare void @may_jump() nounwind
declare i32 @pure(i32) nounwind willreturn memory(none)

; A callee may read before its argument too.
; CHECK-LABEL: @reads_backwards(
; CHECK:       loop:
; CHECK:       call i32 @reads
define void @reads_backwards(i1 %c) {
entry:
  br label %loop
loop:
  store volatile i32 1, ptr @pair
  %seen = call i32 @reads(ptr getelementptr (i32, ptr @pair, i64 1))
  call void @use(i32 %seen)
  br i1 %c, label %loop, label %done
done:
  ret void
}

; Two copies of a freeze could differ.
; CHECK-LABEL: @one_freeze(
; CHECK:       icmp eq i32 %frozen.le, %frozen.le{{$}}
define i1 @one_freeze(i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %frozen = freeze i32 %x
  br i1 %c, label %loop, label %done
done:
  %first = phi i32 [ %frozen, %loop ]
  %second = phi i32 [ %frozen, %loop ]
  %same = icmp eq i32 %first, %second
  ret i1 %same
}

; After a longjmp, the function itself may read the block.
; CHECK-LABEL: @resumable(
; CHECK:       store i32 1, ptr %block
; CHECK-NEXT:  call void @may_jump()
define void @resumable(ptr %buffer, i1 %c) {
entry:
  %block = call ptr @malloc(i64 4)
  %again = call i32 @setjmp(ptr %buffer)
  br label %loop
loop:
  store i32 1, ptr %block
  call void @may_jump()
  br i1 %c, label %loop, label %done
done:
  ret void
}

; A call in a funclet needs a bundle.
; CHECK-LABEL: @funclet(
; CHECK:       %kept = call i32 @pure
; CHECK:       cleanuppad
define void @funclet(ptr %f, ptr %p) personality ptr null {
entry:
  br label %loop
loop:
  %x = load volatile i32, ptr %p
  %kept = call i32 @pure(i32 %x)
  invoke void %f() to label %loop unwind label %clean
clean:
  %pad = cleanuppad within none []
  store i32 %kept, ptr %p
  cleanupret from %pad unwind to caller
}
