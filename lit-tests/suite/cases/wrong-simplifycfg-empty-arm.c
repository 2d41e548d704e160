// The arm that assigns band holds only a debug record, and is removed.
// Right: band = 1, 2, 2 at the three calls of probe().
// "Unavailable" is allowed; any other value is wrong.
// Prints "74508".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,simplifycfg' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^band = ' %t.log | FileCheck %s --match-full-lines --check-prefix=BAND
// CHECK: 74508
// BAND: band = {{1|<optimized out>}}
// BAND-NEXT: band = {{2|<optimized out>}}
// BAND-NEXT: band = {{2|<optimized out>}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void grade(int score) {
  int band = 1;
  probe(score);
  if (score > 60)
    band = 2;
  probe(score + 1);
  probe(score + 2);
}

int main(void) {
  grade(75);
  printf("%lu\n", sum);
  return 0;
}
