; RUN: mini-opt %s -p dce | FileCheck %s --check-prefixes=DEBUG --implicit-check-not=%dead
; RUN: mini-opt %s --p=dce | FileCheck %s --check-prefixes=DEBUG --implicit-check-not=%dead
; RUN: mini-opt %s -strip-debug | FileCheck %s --check-prefix=OWN --implicit-check-not=dbg --implicit-check-not=!DI
; RUN: mini-opt %s -mtriple aarch64-linux-gnu --data-layout=e-i64:128 | FileCheck %s --check-prefix=GIVEN
; RUN: mini-opt %s --S -strip-debug=true | FileCheck %s --check-prefix=OWN --implicit-check-not=dbg
; RUN: mini-opt %s -strip-debug -strip-debug=false | FileCheck %s --check-prefix=DEBUG
; RUN: mini-opt %s -O2 | FileCheck %s --check-prefix=DEBUG --implicit-check-not=%dead

; DEBUG: #dbg_value(i64 %x

; OWN: target datalayout = "e-i64:32"
; OWN: target triple = "i386-linux-gnu"
; OWN: load i64, ptr %p, align 4

; GIVEN: target datalayout = "e-i64:128"
; GIVEN: target triple = "aarch64-linux-gnu"
; GIVEN: load i64, ptr %p, align 16

; RUN: exits 1 mini-opt %s -data-layout=e-i64:7 2>&1 | FileCheck %s --check-prefix=LAYOUT
; LAYOUT: 'i64:7' is malformed
; RUN: exits 1 mini-opt %s -O7 2>&1 | FileCheck %s --check-prefix=LEVEL
; LEVEL: the levels are 0, 1 and 2
; RUN: exits 1 mini-opt %s --O2 -passes=dce 2>&1 | FileCheck %s --check-prefix=BOTH
; BOTH: '-O <LEVEL>' cannot be used with '-passes <PIPELINE>'

target datalayout = "e-i64:32"
target triple = "i386-linux-gnu"

define i64 @f(ptr %p) !dbg !3 {
  %x = load i64, ptr %p, !dbg !5
    #dbg_value(i64 %x, !4, !DIExpression(), !5)
  %dead = add i64 %x, 1
  ret i64 %x
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
