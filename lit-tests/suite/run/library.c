// The interpreter prints what the real C library and processor do, on unoptimised and on optimised IR.
// REQUIRES: clang-22
// RUN: clang-22 -w -std=c23 %s -lm -o %t
// RUN: exits 3 %t one two > %t.expected
// RUN: clang-22 -w -std=c23 -O0 -S -emit-llvm %s -o - | exits 3 mini-opt run - one two | diff - %t.expected
// RUN: clang-22 -w -std=c23 -O2 -S -emit-llvm %s -o - | exits 3 mini-opt run - one two | diff - %t.expected
#include <ctype.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef int lanes __attribute__((vector_size(16)));
struct big { long a, b, c; };
struct bits { unsigned low : 3, high : 9; };
static jmp_buf escape;
static volatile int seven = 7;
static int started;

__attribute__((constructor)) static void start(void) { started = 1; }

static int ascending(const void *a, const void *b) {
    if (*(const int *)a == 99) longjmp(escape, 5);
    return *(const int *)a - *(const int *)b;
}

static double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    double total = va_arg(list, struct big).c + va_arg(list, long double);
    while (count--) total += va_arg(list, int) * va_arg(list, double);
    va_end(list);
    return total;
}

static void say(const char *format, ...) {
    char line[12];
    va_list list;
    va_start(list, format);
    printf("%d %s\n", vsnprintf(line, sizeof line, format, list), line);
    va_end(list);
}

__attribute__((noinline)) static long consume(struct big copy) { return copy.a++ + copy.c; }

int main(int count, char **words) {
    printf("%d %s %d\n", count, words[2], started);
    printf("[%5d|%-5d|%05d|%+d|%.3d|%#x|%#o|%X|%hhd|%lu|%c|%8.2s|%*d|%%]\n", 1, 2, -3, 4, 5, 255, 8, 171, 300, -1ul, 'z', "text", -4, 6);
    printf("[%f|%.0f|%9.3e|%g|%g|%g|%#g|%G|%f|%Lf]\n", 1.5, 2.5, 12345.678, 100000.0, 1e6, 1e-5, 2.0, 1e-10, -INFINITY, 0.25L * seven);
    say("%s and %d", "longer than it fits", 3);
    printf("%g\n", sum(2, (struct big){1, 2, 3}, 0.5L, 2, 1.5, 3, 2.5));

    char text[32], *end;
    strcat(strcpy(text, " -0x1f"), "z 2.5e1");
    long number = strtol(text, &end, 0);
    printf("%ld %s %g %zu %d %c\n", number, end, strtod(strrchr(text, ' '), NULL), strspn(text, " -"), !!isalpha(*end), toupper(*end));
    printf("%.6f %.6f %g %g\n", sqrt(seven), sinf(seven), fmod(seven, 2.5), ldexp(seven, 3));

    int *values = calloc(2, sizeof *values);
    values = realloc(values, 5 * sizeof *values);
    memcpy(values + 2, (int[]){9, -4, 3}, 3 * sizeof *values);
    qsort(values, 5, sizeof *values, ascending);
    printf("%d %d %d\n", values[0], values[2], values[4]);
    int jumped = setjmp(escape);
    if (!jumped) qsort((int[]){99, 1}, 2, sizeof(int), ascending);
    printf("%d\n", jumped);

    unsigned __int128 wide = (unsigned __int128)seven << 100;
    unsigned _BitInt(200) huge = ((unsigned _BitInt(200))seven << 190) / 3;
    lanes vector = (lanes){1, 2, 3, 4} * seven;
    struct bits fields;
    fields.high = seven * 40;
    struct big original = {seven, 0, 1};
    int sized[seven];
    sized[seven - 1] = __builtin_popcount(seven) + __builtin_clz(seven);
    printf("%lu %lu %d %d %ld %d\n", (unsigned long)(wide / 5 >> 64), (unsigned long)(huge >> 150), vector[seven - 5], fields.high, consume(original) + original.a, sized[6]);
    exit(3);
}
