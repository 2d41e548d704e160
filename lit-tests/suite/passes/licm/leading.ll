; A store is hoisted only if nothing comes before it.
; RUN: mini-opt %s -passes=licm | FileCheck %s

; CHECK-LABEL: @store_leads(
; CHECK:       store i32 1, ptr %flag
; CHECK-NEXT:  %again = load i32, ptr %flag
; CHECK-NEXT:  br label %loop
define i32 @store_leads(ptr noalias %flag, ptr noalias %other, i1 %c) {
entry:
  br label %loop
loop:
  store i32 1, ptr %flag
  %again = load i32, ptr %flag
  store volatile i32 %again, ptr %other
  br i1 %c, label %loop, label %done
done:
  ret i32 %again
}

; CHECK-LABEL: @store_follows_a_read(
; CHECK:       loop:
; CHECK:       store i32 1, ptr %flag
; CHECK-NEXT:  br i1
define i32 @store_follows_a_read(ptr %flag, ptr %other, i1 %c) {
entry:
  br label %loop
loop:
  %old = load i32, ptr %other
  store i32 1, ptr %flag
  br i1 %c, label %loop, label %done
done:
  ret i32 %old
}
