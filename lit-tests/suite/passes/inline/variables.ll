; RUN: mini-opt %s -passes='cgscc(inline,dce)' 2>&1 | FileCheck %s
; RUN: mini-opt %s -passes=inline -disable-output -pass-remarks=inline 2>&1 | FileCheck %s --check-prefix=WHERE
; The variables of inlined frames are compared with the original's.
; RUN: exits 2 faulty-opt %s -passes=inline,wrong-salvage 2>&1 | FileCheck %s --check-prefix=WRONG

; CHECK: readings of variables
; WHERE: remark: a.c:6: @inner inlined
; WRONG: check 'variables' failed after wrong-salvage
; WRONG: in @outer at a.c:2, next is

declare void @stop()

define internal void @inner(i32 %x) !dbg !4 {
  %next = sdiv i32 %x, 3, !dbg !11
    #dbg_value(i32 %next, !8, !DIExpression(), !11)
  call void @stop(), !dbg !11
  ret void, !dbg !11
}

define internal void @middle(i32 %x) !dbg !5 {
  call void @inner(i32 %x), !dbg !12
  ret void, !dbg !12
}

; CHECK-LABEL: define void @outer(
; CHECK-NEXT:  #dbg_value(i32 %n, {{.*}}DW_OP_div{{.*}}, [[FIRST:![0-9]+]])
; CHECK-NEXT:  call void @stop(), !dbg [[FIRST]]
; CHECK-NEXT:  #dbg_value(i32 %m, {{.*}}, [[SECOND:![0-9]+]])
; CHECK:       [[FIRST]] = !DILocation(line: 2, {{.*}} inlinedAt: [[MIDDLE:![0-9]+]])
; CHECK:       [[MIDDLE]] = distinct !DILocation(line: 6, {{.*}} inlinedAt: [[OUTER:![0-9]+]])
; CHECK:       [[OUTER]] = distinct !DILocation(line: 10,
; CHECK:       [[SECOND]] = !DILocation(line: 2,
define void @outer(i32 %n, i32 %m) !dbg !6 {
  call void @middle(i32 %n), !dbg !13
  call void @middle(i32 %m), !dbg !14
  ret void, !dbg !14
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "inner", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "middle", file: !1, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "outer", file: !1, line: 9, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "next", scope: !4, file: !1, line: 2, type: !7)
!11 = !DILocation(line: 2, scope: !4)
!12 = !DILocation(line: 6, scope: !5)
!13 = !DILocation(line: 10, scope: !6)
!14 = !DILocation(line: 11, scope: !6)
