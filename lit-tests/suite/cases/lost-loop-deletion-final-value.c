// The loop is deleted and its trip count is a known constant.
// Right: offset = 45 and steps = 7 are available at both calls of probe().
// Prints "1395".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,loop(loop-rotate),loop(indvars,loop-deletion)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^offset = ' %t.log | FileCheck %s --match-full-lines --check-prefix=OFFSET
// RUN: grep '^steps = ' %t.log | FileCheck %s --match-full-lines --check-prefix=STEPS
// CHECK: 1395
// OFFSET: offset = 45
// OFFSET-NEXT: offset = 45
// STEPS: steps = 7
// STEPS-NEXT: steps = 7
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void align_up(void) {
  int offset = 3, steps = 0;
  while (offset < 40) {
    offset += 6;
    steps++;
  }
  probe(offset);
  probe(0);
}

int main(void) {
  align_up();
  printf("%lu\n", sum);
  return 0;
}
