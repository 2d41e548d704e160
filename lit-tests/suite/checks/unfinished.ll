; A run counts as reaching a function that it never leaves. Only @main's run gets past the comparison.
; RUN: exits 2 faulty-opt %s -passes=sub-for-add 2>&1 | FileCheck %s
; CHECK: check 'behaviour' failed after sub-for-add
; CHECK: inputs: @main()

declare void @fail(i64) noreturn

define void @report(i64 %x) {
  %is_secret = icmp eq i64 %x, 918273645
  %step = zext i1 %is_secret to i64
  %code = add i64 %x, %step
  call void @fail(i64 %code)
  unreachable
}

define i32 @main() {
  call void @report(i64 918273645)
  ret i32 0
}
