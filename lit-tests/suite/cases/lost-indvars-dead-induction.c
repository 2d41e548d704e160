// clock is a dead induction variable, equal to 100 + i * step; i and step stay live.
// Right: in the loop clock = 100, 110, 120 and stamp = 100, 111, 122 stay available.
// Prints "1036".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,loop(indvars)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^clock = ' %t.log | FileCheck %s --match-full-lines --check-prefix=CLOCK
// RUN: grep '^stamp = ' %t.log | FileCheck %s --match-full-lines --check-prefix=STAMP
// CHECK: 1036
// CLOCK: clock = 100
// CLOCK-NEXT: clock = 110
// CLOCK-NEXT: clock = 120
// STAMP: stamp = 100
// STAMP-NEXT: stamp = 111
// STAMP-NEXT: stamp = 122
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void replay(long n, long step) {
  long clock = 100;
  for (long i = 0; i < n; i++) {
    long stamp = clock + i;
    probe(i);
    clock += step;
  }
  probe(n + step);
}

int main(void) {
  replay(3, 10);
  printf("%lu\n", sum);
  return 0;
}
