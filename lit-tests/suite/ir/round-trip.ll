; This file is written exactly as it is printed, so all that is not a comment must come back unchanged.
; RUN: mini-opt %s | grep -v "^;" > %t.out
; RUN: grep -v "^;" %s | diff - %t.out
source_filename = "round-trip.c"
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

module asm "nop"

%pair = type { i32, ptr }
%"odd name" = type <{ i8, [2 x %pair] }>
%hidden = type opaque

$shared = comdat any

@text = private unnamed_addr constant [5 x i8] c"a\22\\\0A\00", section ".rodata", align 1
@shared = linkonce_odr hidden thread_local(initialexec) global %pair { i32 -1, ptr getelementptr inbounds nuw (i8, ptr @text, i64 2) }, comdat
@floats = global { half, float, double, double, x86_fp80, fp128 } { half 0xH3C00, float 0x3FB99999A0000000, double -2.500000e+10, double 0x3EB0C6F7A0B5ED8D, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000 }
@wide = global [2 x i256] [i256 -1, i256 340282366920938463463374607431768211456]
@lanes = addrspace(1) global [2 x <2 x i32>] [<2 x i32> splat (i32 7), <2 x i32> <i32 1, i32 poison>]
@distance = global i64 sub (i64 ptrtoint (ptr @text to i64), i64 ptrtoint (ptr blockaddress(@control, %target) to i64))
@0 = external global %hidden
@other = weak alias i8, ptr @text

declare i32 @personality(...)

declare fastcc noundef i32 @callee(ptr byval(%pair) align 8 captures(none) unheard_of, i8 signext range(i8 0, 5)) #0

define void @values(i32 %0, <4 x float> %v, <vscale x 2 x ptr> %ptrs, %pair %p) {
  %2 = add nuw nsw i32 %0, 1
  %3 = or disjoint i32 %2, 4
  %4 = zext nneg i32 %3 to i64
  %"a b" = icmp samesign ult i32 %2, %3
  %sum = fadd nnan contract <4 x float> %v, %v
  %neg = fneg fast <4 x float> %sum
  %mix = shufflevector <4 x float> %v, <4 x float> %neg, <2 x i32> <i32 0, i32 5>
  %lane = extractelement <2 x float> %mix, i64 %4
  %back = insertelement <2 x float> poison, float %lane, i32 0
  %less = fcmp olt float %lane, 1.000000e+00
  %pick = select i1 %less, i32 %2, i32 undef
  %cold = freeze i32 %pick
  %member = insertvalue %pair %p, i32 %cold, 0
  %pointer = extractvalue %pair %member, 1
  %many = getelementptr nusw %pair, <vscale x 2 x ptr> %ptrs, i64 %4, i32 1
  ret void
}

define void @memory(ptr %p, i64 %n) {
entry:
  %slot = alloca %"odd name", i64 %n, align 16
  %plain = load volatile i32, ptr %p, align 4, !range !0, !custom !1
  store atomic i32 %plain, ptr %p syncscope("singlethread") release, align 4
  %swap = cmpxchg weak volatile ptr %p, i32 0, i32 1 acq_rel monotonic, align 4
  %old = atomicrmw umax ptr %p, i32 2 seq_cst, align 4
  fence acquire
  %next = va_arg ptr %p, double
  ret void
}

define i32 @control(i32 %x, ptr %p) personality ptr @personality {
entry:
  %asm = tail call i32 asm sideeffect "mov $1, $0", "=r,r"(i32 %x) [ "deopt"(i32 1, ptr %p), "tag"() ]
  switch i32 %asm, label %call [
    i32 0, label %jump
    i32 1, label %call
  ]

jump:                                             ; preds = %entry
  indirectbr ptr %p, [label %target]

target:                                           ; preds = %jump
  callbr void asm "", "!i"()
          to label %call [label %dead]

call:                                             ; preds = %target, %entry, %entry
  %merged = phi i32 [ 0, %entry ], [ 0, %entry ], [ %x, %target ]
  %result = invoke fastcc i32 @callee(ptr byval(%pair) %p, i8 signext 1) #1
          to label %done unwind label %pad

pad:                                              ; preds = %call
  %caught = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught

dead:                                             ; preds = %target
  unreachable

done:                                             ; preds = %call
  ret i32 %result
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @funclets()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %entry
  %choice = catchswitch within none [label %handler] unwind label %clean

handler:                                          ; preds = %dispatch
  %catch = catchpad within %choice [ptr null, i32 64]
  catchret from %catch to label %done

clean:                                            ; preds = %dispatch
  %cleanup = cleanuppad within none []
  cleanupret from %cleanup unwind to caller

done:                                             ; preds = %handler, %entry
  ret void
}

attributes #0 = { nounwind memory(argmem: read) alignstack=8 "key"="value" }
attributes #1 = { cold }

!0 = !{i32 0, i32 10}
!1 = distinct !{!1, !"text", null, ptr @text}
