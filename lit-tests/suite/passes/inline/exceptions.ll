; RUN: mini-opt %s -passes=inline | FileCheck %s

@type = external global i8
declare void @may_throw()
declare void @cannot_throw() nounwind
declare i32 @personality(...)
declare i32 @other_personality(...)

define void @cleans_up() personality ptr @personality {
entry:
  call void @cannot_throw()
  call void @may_throw()
  invoke void @may_throw() to label %fine unwind label %pad
fine:
  ret void
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

; CHECK-LABEL: define i32 @catches(
; CHECK:       call void @cannot_throw()
; CHECK-NEXT:  invoke void @may_throw()
; CHECK-NEXT:  unwind label %handler
; CHECK:       pad.i:
; CHECK-NEXT:  %exception.i = landingpad
; CHECK-NEXT:  cleanup
; CHECK-NEXT:  catch ptr @type
; CHECK-NEXT:  br label %handler.body
; CHECK:       handler.body:
; CHECK-NEXT:  %code.body = phi i32 [ %code, %handler ], [ %n, %pad.i ]
; CHECK-NEXT:  phi { ptr, i32 } [ %caught, %handler ], [ %exception.i, %pad.i ]
; CHECK-NEXT:  ret i32 %code.body
define i32 @catches(i32 %n) personality ptr @personality {
entry:
  invoke void @cleans_up() to label %fine unwind label %handler
fine:
  ret i32 0
handler:
  %code = phi i32 [ %n, %entry ]
  %caught = landingpad { ptr, i32 } catch ptr @type
  ret i32 %code
}

; CHECK-LABEL: define void @gains_personality() personality ptr @personality
; CHECK:       resume
define void @gains_personality() {
  call void @cleans_up()
  ret void
}

; CHECK-LABEL: define void @has_another(
; CHECK-NEXT:  call void @cleans_up()
define void @has_another() personality ptr @other_personality {
  call void @cleans_up()
  ret void
}

; CHECK-LABEL: define void @catches_another_type(
; CHECK-NEXT:  invoke void @cleans_up()
define void @catches_another_type() personality ptr @personality {
  invoke void @cleans_up() to label %fine unwind label %handler
fine:
  ret void
handler:
  %caught = landingpad i64 catch ptr @type
  ret void
}
