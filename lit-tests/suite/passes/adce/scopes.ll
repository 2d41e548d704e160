; Records go with the last instruction of their variable's scope.
; RUN: cat %s %S/../../Inputs/debug-tail.ll | mini-opt -passes=adce | FileCheck %s --implicit-check-not=#dbg_value

; CHECK: #dbg_value(i32 2,
declare void @use()

define void @f(i32 %x) !dbg !3 {
  %dead = add i32 %x, 1, !dbg !DILocation(line: 3, scope: !10)
    #dbg_value(i32 1, !DILocalVariable(name: "gone", scope: !10, type: !5), !DIExpression(), !DILocation(scope: !10))
    #dbg_value(i32 2, !DILocalVariable(name: "kept", scope: !11, type: !5), !DIExpression(), !DILocation(scope: !11))
  call void @use(), !dbg !6
  call void @use(), !dbg !DILocation(line: 4, scope: !11)
  ret void
}

!10 = distinct !DILexicalBlock(scope: !3, file: !1, line: 3)
!11 = distinct !DILexicalBlock(scope: !3, file: !1, line: 4)
