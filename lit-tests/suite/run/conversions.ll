; A saturating conversion stops at the ends of its type, and `samesign` makes a comparison of mixed signs poison.
; RUN: exits 126 mini-opt run %s
; RUN: exits 70 mini-opt run %s 1 2>&1 | FileCheck %s
; CHECK: undefined behaviour: a branch's condition is poison

define i32 @main(i32 %count) {
entry:
  %left = sub i32 1, %count
  %is_below = icmp samesign ult i32 %left, 1
  br i1 %is_below, label %convert, label %other
convert:
  %most = call i8 @llvm.fptosi.sat.i8.f64(double 1000.0)
  %least = call i8 @llvm.fptoui.sat.i8.f32(float -3.0)
  %nan = call i8 @llvm.fptosi.sat.i8.f64(double 0x7FF8000000000000)
  %cut = call i8 @llvm.fptosi.sat.i8.f64(double -1.5)
  %zero = or i8 %least, %nan
  %both = add i8 %most, %cut
  %sum = add i8 %both, %zero
  %status = zext i8 %sum to i32
  ret i32 %status
other:
  ret i32 0
}
