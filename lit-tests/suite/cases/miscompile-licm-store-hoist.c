// The store to door is invariant, but the first iteration reads door through at.
// Right: the store is not moved above that load.
// Prints "5 40".
//
// REQUIRES: clang-22
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,loop-mssa(licm)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// CHECK: 5 40
#include <stdio.h>

int door = 5, spare = 6, seen;

__attribute__((noinline)) void visit(int *first, int laps) {
  int *at = first;
  do {
    seen = *at;
    door = 40;
    at = &spare;
  } while (--laps > 0);
}

int main(void) {
  visit(&door, 1);
  printf("%d %d\n", seen, door);
  return 0;
}
