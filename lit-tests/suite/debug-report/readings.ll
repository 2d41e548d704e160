; What counts as a reading, and as an available one.
; RUN: cat %s %S/../Inputs/debug-tail.ll > %t
; RUN: mini-opt %t -disable-output -debug-report 2>&1 | FileCheck %s --check-prefix=ALL
; ALL: input 56.2% (13.5 of 24) 100.0% (4 of 4)

; Two paths that bring the same location keep it.
; RUN: mini-opt %t -disable-output -explain-var=g:same 2>&1 | FileCheck %s --check-prefix=SAME
; SAME: input: 100.0% available (4 of 4 readings)

; RUN: mini-opt %t -disable-output -explain-var=g:differs 2>&1 | FileCheck %s --check-prefix=DIFFERS
; DIFFERS:      input: 75.0% available (3 of 4 readings)
; DIFFERS-NEXT: unavailable at a.c:5: the paths into a join give it different values

; RUN: mini-opt %t -disable-output -explain-var=g:half 2>&1 | FileCheck %s --check-prefix=HALF
; HALF:      input: 62.5% available (2.5 of 4 readings)
; HALF-NEXT: partly unavailable at a.c:2, 4-5: no record has given it a value yet

; A declare holds even before the place where it stands.
; RUN: mini-opt %t -disable-output -explain-var=g:declared 2>&1 | FileCheck %s --check-prefix=SAME

; RUN: mini-opt %t -disable-output -explain-var=g:retained 2>&1 | FileCheck %s --check-prefix=RETAINED
; RETAINED:      input: 0.0% available (0 of 4 readings)
; RETAINED-NEXT: unavailable at a.c:2-5
; RETAINED-NEXT: no records

; RUN: mini-opt %t -disable-output -explain-var=g:poisoned 2>&1 | FileCheck %s --check-prefix=POISONED
; POISONED: unavailable at a.c:2-5: its record gives no value

define void @g(i32 %x, i1 %c) !dbg !20 {
entry:
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot), !dbg !DILocation(line: 1, scope: !20)
    #dbg_value(i32 %x, !21, !DIExpression(), !30)
    #dbg_value(i32 %x, !22, !DIExpression(), !30)
    #dbg_value(i32 %x, !23, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !30)
    #dbg_value(i32 poison, !26, !DIExpression(), !30)
  br i1 %c, label %left, label %right, !dbg !30
left:
    #dbg_value(i32 %x, !21, !DIExpression(), !30)
    #dbg_value(i32 1, !22, !DIExpression(), !30)
    #dbg_value(i32 1, !23, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !30)
  br label %join, !dbg !DILocation(line: 3, scope: !20)
right:
  br label %join, !dbg !DILocation(line: 4, scope: !20)
unreached:
    #dbg_value(i32 2, !21, !DIExpression(), !30)
  br label %join, !dbg !DILocation(line: 9, scope: !20)
join:
    #dbg_declare(ptr %slot, !24, !DIExpression(), !30)
  ret void, !dbg !DILocation(line: 5, scope: !20)
}

declare void @llvm.lifetime.start.p0(ptr)

!20 = distinct !DISubprogram(name: "g", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!25})
!21 = !DILocalVariable(name: "same", scope: !20, file: !1, type: !5)
!22 = !DILocalVariable(name: "differs", scope: !20, file: !1, type: !5)
!23 = !DILocalVariable(name: "half", scope: !20, file: !1, type: !DIBasicType(name: "pair", size: 64))
!24 = !DILocalVariable(name: "declared", scope: !20, file: !1, type: !5)
!25 = !DILocalVariable(name: "retained", scope: !20, file: !1, type: !5)
!26 = !DILocalVariable(name: "poisoned", scope: !20, file: !1, type: !5)
!30 = !DILocation(line: 2, scope: !20)
