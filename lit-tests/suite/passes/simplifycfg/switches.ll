; RUN: mini-opt %s -S -passes='simplifycfg<switch-range-to-icmp>' | FileCheck %s

declare void @use(i32)

; CHECK-LABEL: @chain(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  switch i32 %x, label %done [
; CHECK-NEXT:    i32 1, label %one
; CHECK-NEXT:    i32 8, label %eight
; CHECK-NEXT:  ]
define void @chain(i32 %x) {
entry:
  %a = icmp eq i32 %x, 1
  br i1 %a, label %one, label %next
next:
  %b = icmp ne i32 %x, 8
  br i1 %b, label %done, label %eight
one:
  call void @use(i32 1)
  br label %done
eight:
  call void @use(i32 8)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @range(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %switch.off = add i8 %x, 1
; CHECK-NEXT:  %switch = icmp ult i8 %switch.off, 3
; CHECK-NEXT:  br i1 %switch, label %work, label %done
define void @range(i8 %x) {
entry:
  switch i8 %x, label %done [ i8 1, label %work  i8 -1, label %work  i8 0, label %work  i8 9, label %done ]
work:
  call void @use(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @gap(
; CHECK:       switch i8 %x
define void @gap(i8 %x) {
entry:
  switch i8 %x, label %done [ i8 1, label %work  i8 3, label %work ]
work:
  call void @use(i32 1)
  br label %done
done:
  ret void
}

; The number of cases does not fit the type.
; CHECK-LABEL: @every_value(
; CHECK-NOT:   icmp ult
define void @every_value(i1 %x) {
entry:
  switch i1 %x, label %done [ i1 0, label %work  i1 1, label %work ]
work:
  call void @use(i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @no_default(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %cond = icmp eq i32 %x, 0
; CHECK-NEXT:  br i1 %cond, label %work, label %done
define void @no_default(i32 %x) {
entry:
  switch i32 %x, label %never [ i32 0, label %work  i32 1, label %done ]
never:
  unreachable
work:
  call void @use(i32 1)
  br label %done
done:
  ret void
}
