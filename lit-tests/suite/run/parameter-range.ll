; An argument outside its parameter's range is poison, so a branch on it is undefined.
; RUN: exits 70 mini-opt run %s 2>&1 | FileCheck %s
; CHECK: in @choose
; CHECK: in @main at {{.*}}i8 2

define void @choose(i8 range(i8 -1, 2) %x) {
  switch i8 %x, label %done []
done:
  ret void
}

define i32 @main() {
  call void @choose(i8 -1)
  call void @choose(i8 1)
  call void @choose(i8 2)
  ret i32 0
}
