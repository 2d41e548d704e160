; RUN: cat %s %S/../../Inputs/debug-tail.ll > %t
; RUN: mini-opt %t -passes=licm -disable-output -pass-remarks=licm 2>&1 | FileCheck %s --check-prefix=DONE --implicit-check-not=remark
; RUN: mini-opt %t -passes=licm -disable-output -pass-remarks-missed=licm 2>&1 | FileCheck %s --check-prefix=MISSED --implicit-check-not=remark

; DONE:   remark: a.c:12: mul hoisted
; MISSED: missed: a.c:13: load not hoisted: may alias the store at a.c:14
; MISSED: missed: a.c:14: store not sunk: may alias the load at a.c:13
define void @f(ptr %p, ptr %q, i32 %x, i1 %c) !dbg !3 {
entry:
  br label %loop
loop:
  %square = mul i32 %x, %x, !dbg !DILocation(line: 12, scope: !3)
  %old = load i32, ptr %p, !dbg !DILocation(line: 13, scope: !3)
  %new = add i32 %old, %square
  store i32 %new, ptr %q, !dbg !DILocation(line: 14, scope: !3)
  br i1 %c, label %loop, label %done
done:
  ret void
}
