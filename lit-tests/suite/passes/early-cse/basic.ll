; RUN: mini-opt %s -passes=early-cse | FileCheck %s --check-prefixes=CHECK,PLAIN
; RUN: mini-opt %s -passes='early-cse<memssa>' | FileCheck %s --check-prefixes=CHECK,MEMSSA

declare void @use(...)

define i32 @peek(ptr %p) memory(read) {
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @commuted(
; CHECK-NEXT:  %a = add nsw i32 %x, %y
; CHECK-NEXT:  %less = icmp slt i32 %x, %y
; CHECK-NEXT:  %c = sub i32 %x, %y
; CHECK-NEXT:  %d = sub i32 %y, %x
; CHECK-NEXT:  @use(i32 %a, i32 %a, i1 %less, i1 %less, i32 %c, i32 %d)
define void @commuted(i32 %x, i32 %y) {
  %a = add nuw nsw i32 %x, %y
  %b = add nsw i32 %y, %x
  %less = icmp slt i32 %x, %y
  %greater = icmp sgt i32 %y, %x
  %c = sub i32 %x, %y
  %d = sub i32 %y, %x
  call void (...) @use(i32 %a, i32 %b, i1 %less, i1 %greater, i32 %c, i32 %d)
  ret void
}

; CHECK-LABEL: @not_dominating(
; CHECK:       %a = mul
; CHECK:       %b = mul
define i32 @not_dominating(i1 %c, i32 %x) {
  br i1 %c, label %left, label %right
left:
  %a = mul i32 %x, %x
  ret i32 %a
right:
  %b = mul i32 %x, %x
  ret i32 %b
}

; CHECK-LABEL: @loads(
; CHECK-NEXT:  %a = load ptr, ptr %p, align 8{{$}}
; CHECK-NEXT:  store i32 0, ptr %elsewhere
; PLAIN-NEXT:  %c = load
; PLAIN-NEXT:  @use(ptr %a, ptr %a, ptr %c)
; MEMSSA-NEXT: @use(ptr %a, ptr %a, ptr %a)
define void @loads(ptr %p, ptr noalias %elsewhere) {
  %a = load ptr, ptr %p, !nonnull !{}
  %b = load ptr, ptr %p
  store i32 0, ptr %elsewhere
  %c = load ptr, ptr %p
  call void (...) @use(ptr %a, ptr %b, ptr %c)
  ret void
}

; CHECK-LABEL: @volatile(
; CHECK-COUNT-2: load volatile
define i32 @volatile(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  ret i32 %b
}

; CHECK-LABEL: @reading_calls(
; CHECK:       @use(i32 %a, i32 %a, i32 %c)
define void @reading_calls(ptr %p) {
  %a = call i32 @peek(ptr %p)
  %b = call i32 @peek(ptr %p)
  store i32 1, ptr %p
  %c = call i32 @peek(ptr %p)
  call void (...) @use(i32 %a, i32 %b, i32 %c)
  ret void
}

; CHECK-LABEL: @stored_back(
; CHECK-NEXT:  %value = load i32, ptr %p
; CHECK-NEXT:  store i32 %value, ptr %q
; CHECK-NEXT:  ret void
define void @stored_back(ptr %p, ptr %q) {
  %value = load i32, ptr %p
  store i32 %value, ptr %p
  store i32 %value, ptr %q
  ret void
}
