; RUN: mini-opt %s -S -passes=lower-expect | FileCheck %s --implicit-check-not="= call"

; CHECK: %rare = icmp ne i64 %x, 0
; CHECK: br i1 %rare, label %choose, label %done, !prof [[RARE:![0-9]+]]
; CHECK: ], !prof [[SECOND:![0-9]+]]
; CHECK: br i1 %unrelated, label %done, label %done{{$}}
; CHECK: [[RARE]] = !{!"branch_weights", !"expected", i32 1, i32 2000}
; CHECK: [[SECOND]] = !{!"branch_weights", !"expected", i32 536870913, i32 536870913, i32 1073741824}
define void @f(i64 %x, i64 %y) {
  %e = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %rare = icmp ne i64 %e, 0
  br i1 %rare, label %choose, label %done
choose:
  %p = call i64 @llvm.expect.with.probability.i64(i64 %y, i64 5, double 0.5)
  switch i64 %p, label %done [ i64 4, label %done  i64 5, label %other ]
other:
  %unrelated = icmp eq i64 %e, %y
  br i1 %unrelated, label %done, label %done
done:
  ret void
}

declare i64 @llvm.expect.i64(i64, i64)
declare i64 @llvm.expect.with.probability.i64(i64, i64, double)
