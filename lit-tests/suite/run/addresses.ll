; An address is poison if it overflows against its flags, and `objectsize` gives what is left of the object.
; RUN: exits 6 mini-opt run %s
; RUN: exits 70 mini-opt run %s 1 2>&1 | FileCheck %s
; RUN: exits 70 mini-opt run %s 1 2 2>&1 | FileCheck %s
; RUN: exits 70 mini-opt run %s 1 2 3 2>&1 | FileCheck %s
; CHECK: undefined behaviour: the address of a load is poison

@words = global [2 x i32] zeroinitializer

define i32 @main(i32 %count) {
entry:
  %second = getelementptr inbounds nuw i32, ptr @words, i64 1
  switch i32 %count, label %unflagged [
    i32 2, label %product
    i32 3, label %sum
    i32 4, label %unsigned
  ]
product:
  %count.wide = zext i32 %count to i64
  %huge = shl i64 %count.wide, 61
  %round = getelementptr inbounds i32, ptr @words, i64 %huge
  %a = load i32, ptr %round
  ret i32 %a
sum:
  %below = getelementptr nusw i8, ptr null, i64 -1
  %above = getelementptr i8, ptr %below, i32 %count
  %b = load i32, ptr %above
  ret i32 %b
unsigned:
  %first = getelementptr nuw i8, ptr %second, i64 -4
  %c = load i32, ptr %first
  ret i32 %c
unflagged:
  %one = zext i32 %count to i64
  %wrapping = shl i64 %one, 62
  %start = getelementptr i32, ptr @words, i64 %wrapping
  %inside = getelementptr i8, ptr %start, i64 2
  %left = call i32 @llvm.objectsize.i32.p0(ptr %inside, i1 false, i1 true, i1 false)
  ret i32 %left
}
