; RUN: cd %T
; RUN: mini-opt %s -passes='function(dot-cfg)' -filter-print-funcs=a/b -disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=SAID --implicit-check-not=Writing
; RUN: FileCheck %s < .ab.dot

; SAID: Writing '.ab.dot'...

; CHECK:      digraph "CFG for '\"a/b\"' function" {
; CHECK:      block0 [label="entry:\l br i1 %c, label %\"x y\", label %done\l"];
; CHECK-NEXT: block0 -> block1 [label="T"];
; CHECK-NEXT: block0 -> block2 [label="F"];
; CHECK:      block2 [label="done:\l ret void\l"];
define void @"a/b"(i1 %c) {
entry:
  br i1 %c, label %"x y", label %done
"x y":
  br label %done
done:
  ret void
}

define void @filtered_out() {
  ret void
}
