/* dot.ll is this file after:
   clang-22 -O2 -g -Xclang -disable-llvm-passes -fno-discard-value-names -fdebug-compilation-dir=. -S -emit-llvm dot.c */
long total;

void dot(const int *restrict a, const int *restrict b, int n, int stride) {
    int odd = 0;
    for (int i = 0; i < n; i++) {
        if (i & 1) odd++;
        total += a[i] * b[i * stride];
    }
}
