; RUN: mini-opt %s -passes=debugify,check-debugify -disable-output 2>&1 | FileCheck %s --check-prefix=WHOLE
; RUN: mini-opt %s -passes=debugify,dce,check-debugify -disable-output 2>&1 | FileCheck %s --check-prefix=LOSSY
; RUN: mini-opt %s -passes=debugify | mini-opt -passes=strip-debug | FileCheck %s --check-prefix=STRIPPED --implicit-check-not=dbg

; WHOLE-NOT:  WARNING
; WHOLE:      CheckModuleDebugify: PASS
; LOSSY:      WARNING: Missing line 1
; LOSSY-NEXT: WARNING: Missing variable 1
; LOSSY-NEXT: CheckModuleDebugify: FAIL
; STRIPPED:   %unused = load i32, ptr %p, align 4, !noundef
define void @f(ptr %p) {
  %unused = load i32, ptr %p, !noundef !{}
  ret void
}
