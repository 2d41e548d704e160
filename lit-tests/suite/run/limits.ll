; RUN: exits 100 mini-opt run -stats %s 2>&1 | FileCheck %s --check-prefix=STATS
; RUN: exits 70 mini-opt run -max-steps=300 %s 2>&1 | FileCheck %s --check-prefix=STEPS
; RUN: exits 70 mini-opt run -max-stack=50 %s 2>&1 | FileCheck %s --check-prefix=STACK
; RUN: exits 70 mini-opt run -max-memory=50000 %s 2>&1 | FileCheck %s --check-prefix=MEMORY
; RUN: exits 1 mini-opt run %S/../Inputs/loop.ll 2>&1 | FileCheck %s --check-prefix=NO-MAIN

; STATS:      704 @depth
; STATS-NEXT: 2 @main
; STEPS:      reaches the limit on steps; -max-steps raises it
; STACK:      reaches the limit on stack; -max-stack raises it
; MEMORY:     reaches the limit on memory; -max-memory raises it
; NO-MAIN:    does not define @main

define i32 @depth(i32 %n) {
entry:
  %room = alloca [1000 x i8]
  %is.last = icmp eq i32 %n, 0
  br i1 %is.last, label %last, label %deeper
deeper:
  %less = sub i32 %n, 1
  %below = call i32 @depth(i32 %less)
  %here = add i32 %below, 1
  ret i32 %here
last:
  ret i32 0
}

define i32 @main() {
  %result = call i32 @depth(i32 100)
  ret i32 %result
}
