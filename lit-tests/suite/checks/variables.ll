; RUN: cat %s %S/../Inputs/debug-tail.ll > %t.ll
; RUN: exits 2 faulty-opt %t.ll -passes=lcssa,wrong-salvage,adce 2>&1 | FileCheck %s --check-prefix=SALVAGE
; SALVAGE:      check 'variables' failed after wrong-salvage (pass 2 of 3) in @f: a debugger would show a wrong value
; SALVAGE-NEXT: wrong-salvage: in @f at a.c:2, b is {{-?[0-9]+}}, should be {{-?[0-9]+}}
; SALVAGE-NEXT: record: #dbg_value(i32 %x, {{.*}}DW_OP_div
; SALVAGE-NEXT: inputs: @f(

; RUN: exits 2 faulty-opt %t.ll -passes=adce,stale-record 2>&1 | FileCheck %s --check-prefix=STALE
; STALE: stale-record: in @f at a.c:2, a is 1, should be 2

; The real salvage is right, and neither fault changes the behaviour.
; RUN: mini-opt %t.ll -passes=adce -disable-output 2>&1 | FileCheck %s --check-prefix=RIGHT
; RIGHT: check behaviour, variables: ran 1 of 1 functions (100%), and compared 32 runs and 192 readings of variables
; RUN: faulty-opt %t.ll -passes=wrong-salvage,stale-record -check=behaviour

declare void @probe()

define void @f(i32 %x) !dbg !3 {
  %third = sdiv i32 %x, 3
    #dbg_value(i32 %third, !8, !DIExpression(), !6)
    #dbg_value(i32 1, !7, !DIExpression(), !6)
  call void @probe(), !dbg !6
    #dbg_value(i32 2, !7, !DIExpression(), !6)
  call void @probe(), !dbg !6
  ret void, !dbg !6
}
