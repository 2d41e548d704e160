; RUN: mini-opt %s -passes=dce,adce 2> %t.notes | FileCheck %s
; RUN: FileCheck %s --check-prefix=NOTE < %t.notes

; NOTE:     note: skipped 2 of 3 functions because they are marked optnone{{.*}}-Xclang -disable-llvm-passes
; NOTE-NOT: note

; CHECK-LABEL: @first(
; CHECK-NEXT:  %dead
define void @first() noinline optnone {
  %dead = add i32 1, 2
  ret void
}

define void @second() noinline optnone {
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT:  ret void
define void @plain() {
  %dead = add i32 1, 2
  ret void
}
