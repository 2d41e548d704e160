; A triple without a data layout brings its target's, which shows in the alignments that the text leaves out.
; RUN: mini-opt %s -mtriple=x86_64-linux-gnu | FileCheck %s --check-prefix=WIDE
; RUN: mini-opt %s -mtriple=i686-linux-gnu | FileCheck %s --check-prefix=NARROW
; RUN: mini-opt %s -mtriple=i686-pc-windows-msvc | FileCheck %s --check-prefix=WINDOWS

; WIDE:    load i64, ptr %p, align 8
; WIDE:    load ptr, ptr %p, align 8
; WIDE:    load target("aarch64.svcount"), ptr %p, align 2
; NARROW:  load i64, ptr %p, align 4
; NARROW:  load ptr, ptr %p, align 4
; WINDOWS: load i64, ptr %p, align 8
; WINDOWS: load ptr, ptr %p, align 4
define void @f(ptr %p) {
  load i64, ptr %p
  load ptr, ptr %p
  load target("aarch64.svcount"), ptr %p
  ret void
}
