; RUN: mini-opt %s -passes=instsimplify | FileCheck %s
; The loader may put another constant in the place of one that is not dso_local.

@open = constant i32 5
@bound = dso_local constant i32 6

; CHECK-LABEL: @sum(
; CHECK:       add i32 %first, 6
define i32 @sum() {
  %first = load i32, ptr @open
  %second = load i32, ptr @bound
  %sum = add i32 %first, %second
  ret i32 %sum
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}
