// The store through total is conditional, never runs, and points at read-only memory.
// Right: the load may be promoted, but no store is added after the loop.
// Prints "48".
//
// REQUIRES: clang-22
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,loop(loop-rotate),loop-mssa(licm)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// CHECK: 48
#include <stdio.h>

static const int frozen = 12;
static const int idle[4] = {0, 0, 0, 0};

__attribute__((noinline)) int count(int *restrict total, const int *restrict events, int n) {
  int seen = 0;
  for (int i = 0; i < n; i++) {
    seen += *total;
    if (events[i])
      *total += 1;
  }
  return seen;
}

int main(void) {
  printf("%d\n", count((int *)&frozen, idle, 4));
  return 0;
}
