// Only the debug record for first mentions start + 1 inside the loop.
// Right: the same instructions and flags with and without -g: analysing the operand
// of a record must not change which values the expander reuses.
// Prints "9 5".
//
// REQUIRES: clang-22
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,loop(loop-reduce)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// CHECK: 9 5
#include <stdio.h>

volatile int port;
int cursor = 4;

__attribute__((noinline)) void emit(int limit) {
  int start = cursor;
  int next = start + 1;
  cursor = next;
  int at = start;
  if (limit < 0)
    return;
  do {
    at = at + 1;
    port = at;
    int first = next;
  } while (port < limit);
}

int main(void) {
  emit(9);
  printf("%d %d\n", port, cursor);
  return 0;
}
