; RUN: mini-opt %s -passes=dce -disable-output -debug-report 2>&1 | FileCheck %s --check-prefix=NONE
; RUN: exits 1 mini-opt %s -passes=dce -explain-var=f:x 2>&1 | FileCheck %s --check-prefix=NONE
; NONE: the input has no debug info; compile it with -g, or start the pipeline with debugify

; RUN: mini-opt %s -passes=debugify,dce -disable-output -debug-report -explain-var=f:1 2>&1 | FileCheck %s
; CHECK:      input - (0 of 0) - (0 of 0)
; CHECK-NEXT: debugify 50.0% (1 of 2) 100.0% (2 of 2)
; CHECK-NEXT: dce 0.0% (0 of 1) 50.0% (1 of 2)
; CHECK-NEXT: lost 1 reading of 1 in f
; CHECK:      after debugify: 50.0% available
; CHECK:      after dce: 0.0% available (0 of 1 reading, 1 lost)

; RUN: exits 1 mini-opt %s -passes=debugify,dce -explain-var=f:dead 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: mini-opt: error: 'f' has no variable 'dead'; it has 1

define void @f(ptr %p) {
  %dead = load i32, ptr %p
  ret void
}
