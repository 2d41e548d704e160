; A constant may take the place of a local copy of it, though callees then get another address.
; RUN: mini-opt %s -passes=instcombine 2>&1 | FileCheck %s
; CHECK: ran 1 of 1 functions
; CHECK: call void @print(ptr @table)

; It may not be another part of the constant, or a global that can change.
; RUN: mini-opt %s -passes=instcombine -check=none -o %t.ll
; RUN: sed 's/@print(ptr @table)/@print(ptr getelementptr (i8, ptr @table, i64 4))/' %t.ll > %t.moved.ll
; RUN: exits 2 mini-opt -compare %s %t.moved.ll 2>&1 | FileCheck %s --check-prefix=OTHER
; RUN: sed 's/@print(ptr @table)/@print(ptr @variable)/' %t.ll > %t.variable.ll
; RUN: exits 2 mini-opt -compare %s %t.variable.ll 2>&1 | FileCheck %s --check-prefix=OTHER
; OTHER: there is a call of @print (<global {{.*}}>), which should be a call of @print (<stack

@table = private constant [4 x i32] [i32 1, i32 2, i32 3, i32 5], align 4
@variable = global [4 x i32] [i32 1, i32 2, i32 3, i32 5], align 4

declare void @print(ptr readonly captures(none))
declare i32 @sum(ptr readonly captures(none)) memory(argmem: read)

define i32 @f() {
  %copy = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 16, i1 false)
  call void @print(ptr %copy)
  %sum = call i32 @sum(ptr %copy)
  ret i32 %sum
}
