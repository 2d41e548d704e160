// i is replaced by a counter of i * 0x50000000, which wraps at i = 4, so i cannot be
// recovered by dividing it. Right: i = 0, 1, 2, 3, 4, 5 at the calls of probe().
// "Unavailable" is allowed; any other value is wrong.
// Prints "1323403709513728".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,instcombine<no-verify-fixpoint>,loop(loop-rotate),simplifycfg,loop(loop-reduce)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^i = ' %t.log | FileCheck %s --match-full-lines --check-prefix=I
// CHECK: 1323403709513728
// I: i = {{0|<optimized out>}}
// I-NEXT: i = {{1|<optimized out>}}
// I-NEXT: i = {{2|<optimized out>}}
// I-NEXT: i = {{3|<optimized out>}}
// I-NEXT: i = {{4|<optimized out>}}
// I-NEXT: i = {{5|<optimized out>}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void stride(unsigned n) {
  for (unsigned i = 0; i != n; i++)
    probe(i * 0x50000000u);
}

int main(void) {
  stride(6);
  printf("%lu\n", sum);
  return 0;
}
