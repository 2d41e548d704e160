; What cannot be run is named, and covering nothing does not look like passing.
; RUN: mini-opt %s -passes=dce -disable-output 2>&1 | FileCheck %s
; RUN: exits 1 mini-opt -compare %s %s 2>&1 | FileCheck %s

; CHECK:      NOTHING WAS CHECKED: no function could be run
; CHECK-NEXT: could not run what has undefined behaviour on every input tried: @doomed
; CHECK-NEXT: could not run what needs inline assembly, which the interpreter lacks: @native

define void @doomed() {
  %dead = add i32 1, 2
  store i32 0, ptr null
  ret void
}

define void @native() {
  call void asm sideeffect "nop", ""()
  ret void
}
