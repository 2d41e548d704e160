; RUN: cat %s %S/../Inputs/debug-tail.ll | mini-opt -passes=globaldce | FileCheck %s --implicit-check-not=dead

$pair = comdat any
$dead_pair = comdat any

; CHECK-DAG: $pair = comdat any
; CHECK-DAG: @table = global
; CHECK-DAG: @partner = linkonce_odr
; CHECK-DAG: @pinned = internal
; CHECK-DAG: @replaceable = weak
@table = global [1 x ptr] [ptr @in_table]
@partner = linkonce_odr global i8 0, comdat($pair)
@pinned = internal global i8 0
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"
@replaceable = weak global i8 0
@dead_partner = linkonce_odr global ptr @dead_cycle, comdat($dead_pair)
@dead_import = external global i8
@dead_but_described = internal global i32 0
@dead_alias = internal alias i8, ptr @pinned

declare void @dead_declaration()

; CHECK: define linkonce_odr void @in_table()
define linkonce_odr void @in_table() comdat($pair) {
  ret void
}

define internal void @dead_cycle() {
  store i8 0, ptr @dead_partner
  call void @dead_declaration()
  ret void
}

; CHECK:      define void @f()
; CHECK-NEXT: #dbg_value(ptr poison,
define void @f() !dbg !3 {
    #dbg_value(ptr @dead_but_described, !7, !DIExpression(DW_OP_deref), !6)
  ret void, !dbg !6
}
