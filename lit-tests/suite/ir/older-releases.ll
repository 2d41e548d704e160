; What clang 14 and its like wrote becomes what LLVM 22 writes.
; RUN: mini-opt %s | FileCheck %s

; Only behind a pointer may a type mention itself.
; CHECK: %list = type { ptr, ptr, [2 x float] }
; CHECK: %node = type { %list }
%list = type { [2 x %node]*, void (%node)*, [2x float] }
%node = type { %list }

@weak = extern_weak global i32
@table = global { [2 x i8*] } zeroinitializer
; CHECK: @entry = global ptr getelementptr inbounds ({ [2 x ptr] }, ptr @table, i32 0, i32 0, i32 1)
@entry = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)

; CHECK-LABEL: @markers(
; CHECK:      %bytes = bitcast
; CHECK-NEXT: call void @llvm.lifetime.start.p0(i64 {{[0-9]+}}, ptr %slot)
; CHECK-NEXT: call void @llvm.memset.p0.i64(ptr align 8 %bytes, i8 0, i64 24, i1 false)
; CHECK-NEXT: call i32 @llvm.ctlz.i32(i32 7, i1 false)
; CHECK-NEXT: ret void
define void @markers(i8* %other) {
  %slot = alloca %node
  %bytes = bitcast %node* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 24, i8* nonnull %bytes)
  call void @llvm.memset.p0i8.i64(i8* %bytes, i8 0, i64 24, i32 8, i1 false)
  call i32 @llvm.ctlz.i32(i32 7)
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %other)
  ret void
}

; CHECK-LABEL: @expressions(
; CHECK-NEXT: entry:
; CHECK-NEXT: [[LOW:%.]] = and i32 ptrtoint (ptr @weak to i32), 7
; CHECK-NEXT: br label %next
; CHECK:      %low = phi i32 [ [[LOW]], %entry ]
; CHECK-NEXT: [[SET:%.]] = icmp ne ptr @weak, null
; CHECK-NEXT: [[WIDE:%.]] = zext i1 [[SET]] to i32
; CHECK-NEXT: [[NEXT:%.]] = add i32 [[WIDE]], 1
; CHECK-NEXT: %sum = add i32 %low, [[NEXT]]
define i32 @expressions() {
entry:
  br label %next
next:
  %low = phi i32 [ and (i32 ptrtoint (i32* @weak to i32), i32 7), %entry ]
  %sum = add i32 %low, add (i32 zext (i1 icmp ne (i32* @weak, i32* null) to i32), i32 1)
  ret i32 %sum
}

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
declare i32 @llvm.ctlz.i32(i32)
