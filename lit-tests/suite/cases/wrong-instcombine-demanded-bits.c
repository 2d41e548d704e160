// Only the low bits of pixel and tinted are used, so the | and the ^ may go.
// Right: pixel = 65345 and tinted = 4918 at every call of probe().
// "Unavailable" is allowed; any other value is wrong.
// Prints "62977".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,instcombine<no-verify-fixpoint>' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^pixel = ' %t.log | FileCheck %s --match-full-lines --check-prefix=PIXEL
// RUN: grep '^tinted = ' %t.log | FileCheck %s --match-full-lines --check-prefix=TINTED
// CHECK: 62977
// PIXEL: pixel = {{65345|<optimized out>}}
// PIXEL-NEXT: pixel = {{65345|<optimized out>}}
// PIXEL-NEXT: pixel = {{65345|<optimized out>}}
// TINTED: tinted = {{4918|<optimized out>}}
// TINTED-NEXT: tinted = {{4918|<optimized out>}}
// TINTED-NEXT: tinted = {{4918|<optimized out>}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void pack(unsigned shade, unsigned alpha) {
  unsigned pixel = shade | 0xff00u;
  unsigned tinted = (alpha ^ 0x1230u) + 1;
  probe(pixel & 0x7fu);
  probe(tinted & 0xfu);
  probe(shade + alpha);
}

int main(void) {
  pack(0x41, 0x105);
  printf("%lu\n", sum);
  return 0;
}
