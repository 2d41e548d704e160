// last is never read, so it gets no phi in the loop header.
// Right: last = -1, 7, 7 at the calls of probe(). It may be unavailable, but then a
// record in the header should say so, so that removing a block cannot leave -1 standing.
// Prints "33".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^last = ' %t.log | FileCheck %s --match-full-lines --check-prefix=LAST
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// CHECK: 33
// LAST: last = {{-1|<optimized out>}}
// LAST-NEXT: last = {{7|<optimized out>}}
// LAST-NEXT: last = {{7|<optimized out>}}
// IR-LABEL: @retry(
// IR: #dbg_value(i32 -1, [[VARIABLE:![0-9]+]],
// IR: = phi
// IR: #dbg_value({{.*}} poison, [[VARIABLE]],
// IR: icmp
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

__attribute__((noinline)) void retry(int n) {
  int last = -1;
  for (int i = 0; i < n; i++) {
    probe(i);
    last = 7;
  }
  probe(n);
}

int main(void) {
  retry(2);
  printf("%lu\n", sum);
  return 0;
}
