; RUN: exits 2 faulty-opt %s -passes=dce,sub-for-add,dce 2>&1 | FileCheck %s
; RUN: faulty-opt %s -passes=sub-for-add -check=ir,analyses,debug-invariance

; CHECK:      check 'behaviour' failed after sub-for-add (pass 2 of 3) in @returns: the behaviour changed
; CHECK-NEXT: sub-for-add: it returns {{[0-9]+}}, but the original returns {{[0-9]+}}
; CHECK-NEXT: inputs: @returns(

; Every kind of event is compared. Each of these changes one thing.
; RUN: sed "s/^  call void @observe.*/  call void @observe(i32 0)/" %s > %t.ll
; RUN: exits 2 mini-opt -compare %s %t.ll 2>&1 | FileCheck %s --check-prefix=ARGUMENT
; ARGUMENT: there is a call of @observe (0), which should be a call of @observe (
; RUN: grep -v "^  store volatile" %s > %t.ll
; RUN: exits 2 mini-opt -compare %s %t.ll 2>&1 | FileCheck %s --check-prefix=VOLATILE
; VOLATILE: without a volatile store (<buffer 1 + 512>, 7)
; RUN: grep -v "^  store i32 1, ptr @shared" %s > %t.ll
; RUN: exits 2 mini-opt -compare %s %t.ll 2>&1 | FileCheck %s --check-prefix=AT-CALL
; AT-CALL: at a call of @observe, the word at @shared + 0 is 0, should be 1
; RUN: grep -v "^  store i32 9" %s > %t.ll
; RUN: exits 2 mini-opt -compare %s %t.ll 2>&1 | FileCheck %s --check-prefix=MEMORY
; MEMORY: on return, the word at <buffer 1> + 512 is 7, should be 9
; RUN: sed "s/= add i32/= add nuw i32/" %s > %t.ll
; RUN: exits 2 mini-opt -compare %s %t.ll 2>&1 | FileCheck %s --check-prefix=POISON
; POISON: it returns poison

; The other way round, poison only becomes a value, which is a refinement.
; RUN: mini-opt -compare %t.ll %s 2>&1 | FileCheck %s --check-prefix=FINE
; FINE: ran 2 of 2 functions (100%), and compared {{[0-9]+}} runs; NO VARIABLE WAS READ

@shared = global i32 0
declare void @observe(i32)

define i32 @returns(i32 %x) {
  %sum = add i32 %x, 3
  ret i32 %sum
}

define void @effects(ptr %in) {
  %out = load ptr, ptr %in, !nonnull !{}
  %next = getelementptr ptr, ptr %in, i64 8
  %x = load i32, ptr %next
  store i32 1, ptr @shared
  call void @observe(i32 %x)
  store i32 2, ptr @shared
  store volatile i32 7, ptr %out
  store i32 9, ptr %out
  ret void
}
