// What gdb shows after the core pipeline: a replaced counter, a promoted array and salvaged signed arithmetic.
// REQUIRES: clang-22, gdb
// RUN: clang-22 -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -S -passes=mem2reg,simplify-allocas,loop-rotate,licm,adce,loop-reduce \
// RUN:   | clang-22 -mllvm -fast-isel=false -x ir - -o %t
// RUN: gdb -batch -nx -x %S/Inputs/locals.gdb %t | FileCheck %s

// CHECK:      third = -6
// CHECK-NEXT: i = 0
// CHECK-NEXT: totals = {100, 180}
// CHECK:      third = -6
// CHECK-NEXT: i = 1
// CHECK-NEXT: totals = {100, 160}
// CHECK:      i = 2
// CHECK-NEXT: totals = {100, 140}

long cells[8];
__attribute__((noinline)) void probe(void) { __asm__ volatile(""); }

__attribute__((noinline)) int walk(long *out, int n, int step, int pick) {
    int totals[2];
    totals[0] = 100;
    totals[1] = 200;
    for (int i = 0; i < n; i++) {
        int third = step / 3;
        totals[1] += step;
        probe();
        out[i + 1] = step;
    }
    return totals[pick];
}

int main(void) { return walk(cells, 3, -20, 1) != 140; }
