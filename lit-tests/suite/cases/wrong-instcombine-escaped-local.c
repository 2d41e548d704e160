// hits stays in memory and is changed through a saved pointer.
// Right: hits = 13 at both calls of probe(), not the value last stored by name.
// "Unavailable" is allowed; any other value is wrong.
// Prints "13".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,instcombine<no-verify-fixpoint>' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^hits = ' %t.log | FileCheck %s --match-full-lines --check-prefix=HITS
// CHECK: 13
// HITS: hits = {{13|<optimized out>}}
// HITS-NEXT: hits = {{13|<optimized out>}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

static int *slot;
__attribute__((noinline)) void bump(void) { *slot += 10; }

__attribute__((noinline)) void watch(void) {
  int hits;
  slot = &hits;
  hits = 3;
  bump();
  probe(0);
  probe(hits);
  slot = 0;
}

int main(void) {
  watch();
  printf("%lu\n", sum);
  return 0;
}
