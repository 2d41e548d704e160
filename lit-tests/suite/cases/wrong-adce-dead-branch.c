// The branch is dead: its two arms hold only debug records.
// Right: at probe(), kind = 11 in classify(3) and kind = 22 in classify(4).
// "Unavailable" is allowed; any other value is wrong.
// Prints "93346".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,adce' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^kind = ' %t.log | FileCheck %s --match-full-lines --check-prefix=KIND
// CHECK: 93346
// KIND: kind = {{11|<optimized out>}}
// KIND-NEXT: kind = {{11|<optimized out>}}
// KIND-NEXT: kind = {{22|<optimized out>}}
// KIND-NEXT: kind = {{22|<optimized out>}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void classify(int code) {
  int kind = 0;
  if (code & 1)
    kind = 11;
  else
    kind = 22;
  probe(code);
  probe(code + 1);
}

int main(void) {
  classify(3);
  classify(4);
  printf("%lu\n", sum);
  return 0;
}
