; RUN: mini-opt %s -passes=loop-simplify | FileCheck %s

declare i32 @next()

; An exit with many edges is split for all its loops at once. Each keeps its value, and other edges stay.
; CHECK-LABEL: @shared(
; CHECK:       {{^}}exit:
; CHECK-NEXT:  %result = phi i32 [ 1, %exit.loopexit ], [ 2, %exit.loopexit1 ], [ 3, %neither ]
define i32 @shared() {
entry:
  br label %first
first:
  %in.first = call i32 @next()
  switch i32 %in.first, label %first [
    i32 0, label %second
    i32 1, label %exit i32 2, label %exit i32 3, label %exit i32 4, label %exit i32 5, label %exit i32 6, label %exit
    i32 7, label %exit i32 8, label %exit i32 9, label %exit i32 10, label %exit i32 11, label %exit i32 12, label %exit
    i32 13, label %exit i32 14, label %exit i32 15, label %exit i32 16, label %exit i32 17, label %exit
  ]
second:
  %in.second = call i32 @next()
  switch i32 %in.second, label %second [
    i32 0, label %neither
    i32 1, label %exit i32 2, label %exit i32 3, label %exit i32 4, label %exit i32 5, label %exit i32 6, label %exit
    i32 7, label %exit i32 8, label %exit i32 9, label %exit i32 10, label %exit i32 11, label %exit i32 12, label %exit
    i32 13, label %exit i32 14, label %exit i32 15, label %exit i32 16, label %exit i32 17, label %exit
  ]
neither:
  br label %exit
exit:
  %result = phi i32
    [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ],
    [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ],
    [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ], [ 1, %first ],
    [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ],
    [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ],
    [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ], [ 2, %second ],
    [ 3, %neither ]
  ret i32 %result
}
