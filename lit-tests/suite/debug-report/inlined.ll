; Each inlined copy of a variable is followed apart, and the caller's variables are read at the line of the call.
; RUN: cat %s %S/../Inputs/debug-tail.ll > %t
; RUN: mini-opt %t -passes=dce -disable-output -debug-report 2>&1 | FileCheck %s
; CHECK:      input 83.3% (5 of 6) 100.0% (5 of 5)
; CHECK-NEXT: dce 80.0% (4 of 5) 80.0% (4 of 5)
; CHECK-NEXT: lost 1 reading of v in put<int> (b.h:10, inlined into f at a.c:3): its 'load' was erased
; CHECK-NEXT: lost 1 line of f: b.h:11

; The copy that lost something comes first.
; RUN: mini-opt %t -passes=dce -disable-output -explain-var=put<int>:v 2>&1 | FileCheck %s --check-prefix=COPIES
; RUN: mini-opt %t -passes=dce -disable-output -explain-var=put:v 2>&1 | FileCheck %s --check-prefix=COPIES
; RUN: mini-opt %t -passes=dce -disable-output -explain-var=_Z3putIiEvT_:v 2>&1 | FileCheck %s --check-prefix=COPIES
; COPIES:     History of v in put<int> (b.h:10, inlined into f at a.c:3)
; COPIES:     after dce: 0.0% available (0 of 1 reading, 1 lost)
; COPIES:     History of v in put<int> (b.h:10, inlined into f at a.c:2)
; COPIES:     input: 100.0% available (1 of 1 reading)
; COPIES-NOT: after

; RUN: mini-opt %t -disable-output -explain-var=@symbol:a 2>&1 | FileCheck %s --check-prefix=CALLER
; CALLER:      History of a in f (a.c), in @symbol:
; CALLER-NEXT: input: 100.0% available (3 of 3 readings)

define void @symbol(i32 %x, ptr %p) !dbg !3 {
    #dbg_value(i32 %x, !7, !DIExpression(), !6)
    #dbg_value(i32 %x, !22, !DIExpression(), !24)
  store i32 %x, ptr %p, !dbg !24
  %dead = load i32, ptr %p, !dbg !DILocation(line: 11, scope: !21, inlinedAt: !23)
    #dbg_value(i32 %dead, !22, !DIExpression(), !25)
  store i32 0, ptr %p, !dbg !25
  ret void, !dbg !DILocation(line: 4, scope: !3)
}

!20 = !DIFile(filename: "b.h", directory: ".")
!21 = distinct !DISubprogram(name: "put<int>", linkageName: "_Z3putIiEvT_", file: !20, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!22 = !DILocalVariable(name: "v", scope: !21, file: !20, line: 10, type: !5)
!23 = distinct !DILocation(line: 3, scope: !3)
!24 = !DILocation(line: 12, scope: !21, inlinedAt: !6)
!25 = !DILocation(line: 12, scope: !21, inlinedAt: !23)
