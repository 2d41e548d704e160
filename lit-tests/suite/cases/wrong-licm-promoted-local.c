// totals[1] is kept in a register during the loop, so its declared memory is stale.
// Right: totals[1] = 201, 203, 206, 206 at the four calls of probe(); totals[0] = 100.
// "Unavailable" is allowed; any other value is wrong.
// Prints "32012".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,loop(loop-rotate),loop-mssa(licm)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^totals = ' %t.log | FileCheck %s --match-full-lines --check-prefix=TOTALS
// CHECK: 32012
// TOTALS: totals = {100, {{201|<optimized out>}}}
// TOTALS-NEXT: totals = {100, {{203|<optimized out>}}}
// TOTALS-NEXT: totals = {100, {{206|<optimized out>}}}
// TOTALS-NEXT: totals = {100, {{206|<optimized out>}}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void tally(int n, int pick) {
  int totals[2] = {100, 200};
  for (int i = 1; i <= n; i++) {
    totals[1] += i;
    probe(i);
  }
  probe(totals[pick]);
}

int main(void) {
  tally(3, 1);
  printf("%lu\n", sum);
  return 0;
}
