; Each kind of undefined behaviour ends the run with its cause. The argument count picks one; with none, all is well.
; RUN: mini-opt run %s
; RUN: exits 70 mini-opt run %s 1 2>&1 | FileCheck %s --check-prefix=BOUNDS
; RUN: exits 70 mini-opt run %s 1 2 2>&1 | FileCheck %s --check-prefix=FREED
; RUN: exits 70 mini-opt run %s 1 2 3 2>&1 | FileCheck %s --check-prefix=POISON
; RUN: exits 70 mini-opt run %s 1 2 3 4 2>&1 | FileCheck %s --check-prefix=UNSET
; RUN: exits 70 mini-opt run %s 1 2 3 4 5 2>&1 | FileCheck %s --check-prefix=CONSTANT
; RUN: exits 70 mini-opt run %s 1 2 3 4 5 6 2>&1 | FileCheck %s --check-prefix=RETURNED
; RUN: exits 70 mini-opt run %s 1 2 3 4 5 6 7 2>&1 | FileCheck %s --check-prefix=HOST
; RUN: mini-opt %s -check=none -passes=debugify | exits 70 mini-opt run - 1 2>&1 | FileCheck %s --check-prefix=LINE

; BOUNDS:   undefined behaviour: a write of 4 bytes at offset 6 of an object of 8 bytes
; FREED:    undefined behaviour: a read through a dangling pointer
; POISON:   undefined behaviour: a branch's condition is poison
; UNSET:    undefined behaviour: a branch's condition is uninitialised
; CONSTANT: undefined behaviour: a write to a constant
; RETURNED: undefined behaviour: a read through a dangling pointer
; HOST:     the program needs the function @system, which the interpreter lacks
; LINE:     in @main at <stdin>:{{[0-9]+$}}

@fixed = constant i32 0
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @system(ptr)

define ptr @local() {
  %slot = alloca i32
  ret ptr %slot
}

define i32 @main(i32 %count) {
entry:
  %block = call ptr @malloc(i64 8)
  %overflowed = add nsw i32 %count, 2147483647
  switch i32 %count, label %done [
    i32 2, label %bounds
    i32 3, label %freed
    i32 4, label %poison
    i32 5, label %unset
    i32 6, label %constant
    i32 7, label %returned
    i32 8, label %host
  ]
bounds:
  %past = getelementptr i8, ptr %block, i64 6
  store i32 0, ptr %past
  br label %done
freed:
  call void @free(ptr %block)
  load i8, ptr %block
  br label %done
poison:
  %masked = and i32 %overflowed, 0
  %is.zero = icmp eq i32 %masked, 0
  br i1 %is.zero, label %done, label %done
unset:
  %flag = load i1, ptr %block
  br i1 %flag, label %done, label %done
constant:
  store i32 1, ptr @fixed
  br label %done
returned:
  %gone = call ptr @local()
  load i8, ptr %gone
  br label %done
host:
  call i32 @system(ptr %block)
  br label %done
done:
  ret i32 0
}
