// Dead signed 32-bit operations become DWARF expressions on a 64-bit stack.
// Right: frozen = 1, third = -6, rest = -6, half = -10 at every call of probe().
// "Unavailable" is allowed; any other value is wrong.
// Prints "18446744073709550997".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,adce' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^frozen = ' %t.log | FileCheck %s --match-full-lines --check-prefix=FROZEN
// RUN: grep '^third = ' %t.log | FileCheck %s --match-full-lines --check-prefix=THIRD
// RUN: grep '^rest = ' %t.log | FileCheck %s --match-full-lines --check-prefix=REST
// RUN: grep '^half = ' %t.log | FileCheck %s --match-full-lines --check-prefix=HALF
// CHECK: 18446744073709550997
// FROZEN: frozen = {{1|<optimized out>}}
// FROZEN-NEXT: frozen = {{1|<optimized out>}}
// FROZEN-NEXT: frozen = {{1|<optimized out>}}
// THIRD: third = {{-6|<optimized out>}}
// THIRD-NEXT: third = {{-6|<optimized out>}}
// THIRD-NEXT: third = {{-6|<optimized out>}}
// REST: rest = {{-6|<optimized out>}}
// REST-NEXT: rest = {{-6|<optimized out>}}
// REST-NEXT: rest = {{-6|<optimized out>}}
// HALF: half = {{-10|<optimized out>}}
// HALF-NEXT: half = {{-10|<optimized out>}}
// HALF-NEXT: half = {{-10|<optimized out>}}
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void thaw(int degrees) {
  int frozen = degrees < 0;
  int third = degrees / 3;
  int rest = degrees % 7;
  int half = degrees >> 1;
  probe(0);
  probe(degrees);
  probe(1);
}

int main(void) {
  thaw(-20);
  printf("%lu\n", sum);
  return 0;
}
