; RUN: mini-opt %s -passes=sroa | FileCheck %s --check-prefixes=CHECK,SROA
; RUN: mini-opt %s -passes=gvn | FileCheck %s
; In memory, a poison lane spoils only its own bytes. A cast would spread it.

; CHECK-LABEL: @two_lanes(
; CHECK:       [[FIRM:%.*]] = freeze <4 x i32> %vector
; CHECK-NEXT:  bitcast <4 x i32> [[FIRM]] to i128
define i64 @two_lanes(<4 x i32> %vector) {
  %slot = alloca <4 x i32>
  store <4 x i32> %vector, ptr %slot
  %low = load i64, ptr %slot
  ret i64 %low
}

; CHECK-LABEL: @one_lane(
; CHECK-NOT:   freeze
; CHECK:       extractelement <4 x i32> %vector
define i32 @one_lane(<4 x i32> %vector) {
  %slot = alloca <4 x i32>
  store <4 x i32> %vector, ptr %slot
  %low = load i32, ptr %slot
  ret i32 %low
}

; CHECK-LABEL: @into_one_lane(
; SROA:        [[FIRM:%.*]] = freeze <2 x i16> %part
; SROA-NEXT:   bitcast <2 x i16> [[FIRM]] to i32
define i16 @into_one_lane(<2 x i32> %whole, <2 x i16> %part) {
  %slot = alloca <2 x i32>
  store <2 x i32> %whole, ptr %slot
  store <2 x i16> %part, ptr %slot
  %low = load i16, ptr %slot
  ret i16 %low
}
