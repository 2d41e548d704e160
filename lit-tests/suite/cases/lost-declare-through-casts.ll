; The declared address is reached through casts that have no other use.
; Right: lo is described by bytes 0-3 of %raw and hi by bytes 4-7, so at the call
; of @add_pair lo = 17 and hi = 25. Prints "42".
;
; RUN: mini-opt %s -passes='instcombine<no-verify-fixpoint>' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; RUN: FileCheck %s --check-prefix=IR --implicit-check-not=poison < %t.ll
; RUN: mini-opt %s -passes='adce' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; RUN: FileCheck %s --check-prefix=IR --implicit-check-not=poison < %t.ll
; RUN: mini-opt %s -passes='sroa' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; RUN: mini-opt %s -passes='simplify-allocas' -o %t.ll
; RUN: mini-opt run %t.ll | FileCheck %s --match-full-lines
; RUN: FileCheck %s --check-prefix=IR --implicit-check-not=poison < %t.ll
; CHECK: 42
; IR-DAG: #dbg_declare(ptr %raw, {{.*}}, !DIExpression(),
; IR-DAG: #dbg_declare(ptr %raw, {{.*}}, !DIExpression(DW_OP_plus_uconst, 4),
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @add_pair(ptr %p) noinline {
  %q = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %s = add i32 %a, %b
  ret i32 %s
}

define i32 @pair() !dbg !3 {
entry:
  %raw = alloca [8 x i8], align 8
  %view = bitcast ptr %raw to ptr
  %view2 = bitcast ptr %view to ptr
    #dbg_declare(ptr %view2, !7, !DIExpression(), !6)
  %bits = ptrtoint ptr %raw to i64
  %bits4 = add i64 %bits, 4
  %upper = inttoptr i64 %bits4 to ptr
    #dbg_declare(ptr %upper, !8, !DIExpression(), !6)
  store i64 107374182417, ptr %raw, align 8, !dbg !6
  %r = call i32 @add_pair(ptr %raw), !dbg !6
  ret i32 %r, !dbg !6
}

define i32 @main() {
  %r = call i32 @pair()
  %n = call i32 (ptr, ...) @printf(ptr @fmt, i32 %r)
  ret i32 0
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "pair.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "pair", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocation(line: 2, scope: !3)
!7 = !DILocalVariable(name: "lo", scope: !3, file: !1, line: 2, type: !5)
!8 = !DILocalVariable(name: "hi", scope: !3, file: !1, line: 2, type: !5)
