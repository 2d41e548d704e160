// The indexes are used for addressing; cell depends on both of them.
// Right: all stay available at probe(): r = 0,0,1,1,2,2; col = 0,1,0,1,0,1;
// cell = 0,1,5,6,10,11.
// Prints "30569571".
//
// REQUIRES: clang-22, gdb
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,instcombine<no-verify-fixpoint>,loop(loop-rotate,indvars),simplifycfg,loop(loop-reduce)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// RUN: gdb -batch -nx -x %S/../programs/Inputs/locals.gdb %t > %t.log
// RUN: grep '^r = ' %t.log | FileCheck %s --match-full-lines --check-prefix=R
// RUN: grep '^col = ' %t.log | FileCheck %s --match-full-lines --check-prefix=COL
// RUN: grep '^cell = ' %t.log | FileCheck %s --match-full-lines --check-prefix=CELL
// CHECK: 30569571
// R: r = 0
// R-NEXT: r = 0
// R-NEXT: r = 1
// R-NEXT: r = 1
// R-NEXT: r = 2
// R-NEXT: r = 2
// COL: col = 0
// COL-NEXT: col = 1
// COL-NEXT: col = 0
// COL-NEXT: col = 1
// COL-NEXT: col = 0
// COL-NEXT: col = 1
// CELL: cell = 0
// CELL-NEXT: cell = 1
// CELL-NEXT: cell = 5
// CELL-NEXT: cell = 6
// CELL-NEXT: cell = 10
// CELL-NEXT: cell = 11
#include <stdio.h>

static volatile unsigned long sum;
__attribute__((noinline)) void probe(long v) { sum = sum * 31 + (unsigned long)v; }

long grid[3][5] = {{1, 2}, {3, 4}, {5, 6}};

__attribute__((noinline)) void sweep(long (*g)[5], int rows, int cols) {
  for (int r = 0; r < rows; r++)
    for (int col = 0; col < cols; col++) {
      long cell = r * 5L + col;
      probe(g[r][col]);
    }
}

int main(void) {
  sweep(grid, 3, 2);
  printf("%lu\n", sum);
  return 0;
}
