// The remainder may sink into the arm that uses it; its operands stay live.
// Right: bucket = 7 is available at the first two calls of probe().
// Prints "274".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,instcombine<no-verify-fixpoint>' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^bucket = ' %t.log | FileCheck %s --match-full-lines --check-prefix=BUCKET
// CHECK: 274
// BUCKET: bucket = 7
// BUCKET-NEXT: bucket = 7
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void place(unsigned key, unsigned buckets, int wanted) {
  unsigned bucket = key % buckets;
  probe(0);
  if (wanted)
    probe(bucket);
  probe(key + buckets);
}

int main(void) {
  place(47, 10, 1);
  printf("%lu\n", sum);
  return 0;
}
