// The sum is replaced by its final value and the back edge is never taken.
// Right: at probe(), fuel = 18 and miles = 576, never a first-iteration value.
// "Unavailable" is allowed; any other value is wrong.
// Prints "576".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,simplifycfg,loop(indvars)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^miles = ' %t.log | FileCheck %s --match-full-lines --check-prefix=MILES
// RUN: grep '^fuel = ' %t.log | FileCheck %s --match-full-lines --check-prefix=FUEL
// CHECK: 576
// MILES: miles = {{576|<optimized out>}}
// FUEL: fuel = {{18|<optimized out>}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void drain(void) {
  int miles = 0, fuel = 50;
  do {
    miles += 2 * fuel;
    fuel -= 4;
  } while (fuel > 20);
  probe(miles);
}

int main(void) {
  drain();
  printf("%lu\n", sum);
  return 0;
}
