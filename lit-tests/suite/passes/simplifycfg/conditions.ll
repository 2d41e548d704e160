; RUN: mini-opt %s -S -passes='simplifycfg<hoist-common-insts>' | FileCheck %s

declare void @use(i32)

; CHECK-LABEL: @diamond(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %up = add nsw i32 %x, 1
; CHECK-NEXT:  %r = select i1 %c, i32 %up, i32 0
; CHECK-NEXT:  ret i32 %r
define i32 @diamond(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %up = add nsw i32 %x, 1
  br label %join
else:
  br label %join
join:
  %r = phi i32 [ %up, %then ], [ 0, %else ]
  ret i32 %r
}

; CHECK-LABEL: @may_trap(
; CHECK:       phi
define i32 @may_trap(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %q = udiv i32 1, %x
  br label %join
join:
  %r = phi i32 [ %q, %then ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @predictable(
; CHECK:       phi
define i32 @predictable(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join, !prof !{!"branch_weights", i32 1, i32 2000}
then:
  %up = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %up, %then ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @common_destination(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %a.not = icmp sge i32 %x, 0
; CHECK-NEXT:  %b = icmp slt i32 %y, 9
; CHECK-NEXT:  %or.cond = select i1 %a.not, i1 %b, i1 false
; CHECK-NEXT:  br i1 %or.cond, label %work, label %done, !prof [[ODDS:![0-9]+]]
define void @common_destination(i32 %x, i32 %y) {
entry:
  %a = icmp slt i32 %x, 0
  br i1 %a, label %done, label %second, !prof !{!"branch_weights", i32 2, i32 6}
second:
  %b = icmp slt i32 %y, 9
  br i1 %b, label %work, label %done
work:
  call void @use(i32 0)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @guarded_load(
; CHECK:       br i1 %a, label %second, label %done
define void @guarded_load(i1 %a, ptr %p) {
entry:
  br i1 %a, label %second, label %done
second:
  %b = load i1, ptr %p
  br i1 %b, label %work, label %done
work:
  call void @use(i32 0)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @phi_of_constants(
; CHECK:       br i1 %a, label %second, label %done
; CHECK:       br i1 %b, label %work, label %done
define void @phi_of_constants(i1 %a, ptr %p) {
entry:
  br i1 %a, label %second, label %test
second:
  %b = load i1, ptr %p
  br label %test
test:
  %both = phi i1 [ false, %entry ], [ %b, %second ]
  br i1 %both, label %work, label %done
work:
  call void @use(i32 0)
  br label %done
done:
  ret void
}

; The loads agree, and keep only what both promise. Calls stay in their arms.
; CHECK-LABEL: @hoisted(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %v = load i32, ptr %p, align 4{{$}}
; CHECK-NEXT:  br i1 %c
define i32 @hoisted(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %else
then:
  %v = load i32, ptr %p, !noundef !{}
  call void @use(i32 %v)
  ret i32 0
else:
  %w = load i32, ptr %p
  call void @use(i32 %w)
  ret i32 1
}

; Three in four go on, and half of those do the work.
; CHECK: [[ODDS]] = !{!"branch_weights", i32 3, i32 5}
