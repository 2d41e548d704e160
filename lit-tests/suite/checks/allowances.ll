; What a pass may change without changing the behaviour.
; RUN: mini-opt %s -passes=sroa,early-cse,dse 2>&1 | FileCheck %s
; CHECK: ran 4 of 4 functions

@padded = constant { i8, i8 } { i8 1, i8 undef }
declare i32 @peek() memory(read)

; CHECK-LABEL: @own_copy(
; CHECK-NEXT:  ret void
define void @own_copy(ptr byval(i32) %copy) {
  store i32 77, ptr %copy
  ret void
}

; CHECK-LABEL: @same_answer(
; CHECK-NOT:   %second
define i32 @same_answer() {
  %first = call i32 @peek()
  %second = call i32 @peek()
  %difference = sub i32 %first, %second
  ret i32 %difference
}

; CHECK-LABEL: @padding(
; CHECK-NEXT:  ret i8 undef
define i8 @padding() {
  %gap = load i8, ptr getelementptr (i8, ptr @padded, i64 1)
  ret i8 %gap
}

; CHECK-LABEL: @split_local(
; CHECK:       store volatile i32 1, ptr %pair.
define void @split_local() {
  %pair = alloca [2 x i32]
  %high = getelementptr i32, ptr %pair, i64 1
  store i32 0, ptr %pair
  store volatile i32 1, ptr %high
  ret void
}
