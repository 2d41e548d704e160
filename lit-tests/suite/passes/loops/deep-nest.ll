; RUN: mini-opt %s -passes=licm | FileCheck %s

declare void @use(i32)

; Loop passes reach the innermost sixteen levels.
; CHECK-LABEL: @nest16(
; CHECK-NEXT:  entry:
; CHECK-NEXT:  %square = mul
define void @nest16(i1 %again, i32 %x) {
entry:
  br label %head1
head1: br label %head2
head2: br label %head3
head3: br label %head4
head4: br label %head5
head5: br label %head6
head6: br label %head7
head7: br label %head8
head8: br label %head9
head9: br label %head10
head10: br label %head11
head11: br label %head12
head12: br label %head13
head13: br label %head14
head14: br label %head15
head15: br label %head16
head16:
  %square = mul i32 %x, %x
  call void @use(i32 %square)
  br label %latch16
latch16: br i1 %again, label %head16, label %latch15
latch15: br i1 %again, label %head15, label %latch14
latch14: br i1 %again, label %head14, label %latch13
latch13: br i1 %again, label %head13, label %latch12
latch12: br i1 %again, label %head12, label %latch11
latch11: br i1 %again, label %head11, label %latch10
latch10: br i1 %again, label %head10, label %latch9
latch9: br i1 %again, label %head9, label %latch8
latch8: br i1 %again, label %head8, label %latch7
latch7: br i1 %again, label %head7, label %latch6
latch6: br i1 %again, label %head6, label %latch5
latch5: br i1 %again, label %head5, label %latch4
latch4: br i1 %again, label %head4, label %latch3
latch3: br i1 %again, label %head3, label %latch2
latch2: br i1 %again, label %head2, label %latch1
latch1: br i1 %again, label %head1, label %latch0
latch0: ret void
}

; CHECK-LABEL: @nest17(
; CHECK:       head1:
; CHECK-NEXT:  %square = mul
define void @nest17(i1 %again, i32 %x) {
entry:
  br label %head1
head1: br label %head2
head2: br label %head3
head3: br label %head4
head4: br label %head5
head5: br label %head6
head6: br label %head7
head7: br label %head8
head8: br label %head9
head9: br label %head10
head10: br label %head11
head11: br label %head12
head12: br label %head13
head13: br label %head14
head14: br label %head15
head15: br label %head16
head16: br label %head17
head17:
  %square = mul i32 %x, %x
  call void @use(i32 %square)
  br label %latch17
latch17: br i1 %again, label %head17, label %latch16
latch16: br i1 %again, label %head16, label %latch15
latch15: br i1 %again, label %head15, label %latch14
latch14: br i1 %again, label %head14, label %latch13
latch13: br i1 %again, label %head13, label %latch12
latch12: br i1 %again, label %head12, label %latch11
latch11: br i1 %again, label %head11, label %latch10
latch10: br i1 %again, label %head10, label %latch9
latch9: br i1 %again, label %head9, label %latch8
latch8: br i1 %again, label %head8, label %latch7
latch7: br i1 %again, label %head7, label %latch6
latch6: br i1 %again, label %head6, label %latch5
latch5: br i1 %again, label %head5, label %latch4
latch4: br i1 %again, label %head4, label %latch3
latch3: br i1 %again, label %head3, label %latch2
latch2: br i1 %again, label %head2, label %latch1
latch1: br i1 %again, label %head1, label %latch0
latch0: ret void
}
