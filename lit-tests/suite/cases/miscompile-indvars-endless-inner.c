// The inner for (;;) never ends once rung is 3, and it is not mustprogress.
// Right: climb() does not return (the same holds for adce and loop-deletion);
// the alarm ends the program after a second.
// Prints "stuck".
//
// REQUIRES: clang-22
// RUN: clang-22 -w -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm %s -o - \
// RUN:   | mini-opt -passes='mem2reg,simplifycfg,loop(indvars)' -o %t.ll
// RUN: clang-22 -mllvm -fast-isel=false %t.ll -o %t
// RUN: %t | FileCheck %s --match-full-lines
// CHECK: stuck
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void expired(int sig) {
  (void)sig;
  _exit(write(1, "stuck\n", 6) != 6);
}

__attribute__((noinline)) void climb(void) {
  for (unsigned rung = 0;;) {
    for (;;)
      if (rung != 3)
        break;
    if (++rung == 9)
      return;
  }
}

int main(void) {
  signal(SIGALRM, expired);
  alarm(1);
  climb();
  puts("returned");
  return 0;
}
