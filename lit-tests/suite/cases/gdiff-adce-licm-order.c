// With -g, adce has a record to remove (spare); without it, it has none.
// Right: the same instructions, in the same order, with and without -g: the order of
// promoted loads must not depend on whether loop info was cached or recomputed.
// Prints "30 8 15".
//
// REQUIRES: clang-22
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,loop(loop-rotate,loop-unroll-full),adce,loop-mssa(licm)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// CHECK: 30 8 15
#include <stdio.h>

int red = 1, green = 2, blue = 3, mode = 1;

__attribute__((noinline)) void mix(int n) {
  int m = mode;
  while (n-- > 0) {
    red += n;
    green += 1;
    blue += 2;
    if (n & m) {
      for (int k = 0; k < 2; k++) {
        { int spare = 9; }
        if (green & 1)
          blue ^= 4;
      }
    } else {
      red ^= green;
    }
  }
}

int main(void) {
  mix(6);
  printf("%d %d %d\n", red, green, blue);
  return 0;
}
