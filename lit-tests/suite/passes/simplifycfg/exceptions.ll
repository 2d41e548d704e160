; RUN: mini-opt %s -S -passes=simplifycfg | FileCheck %s

declare i32 @safe() nounwind
declare void @risky()
declare i32 @personality(...)
declare i32 @__C_specific_handler(...)

; CHECK-LABEL: @cannot_unwind(
; CHECK-NEXT:  %r = call i32 @safe()
; CHECK-NEXT:  ret i32 %r
; CHECK-NEXT:  }
define i32 @cannot_unwind() personality ptr @personality {
  %r = invoke i32 @safe() to label %done unwind label %handler
done:
  ret i32 %r
handler:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 0
}

; CHECK-LABEL: @faults_are_caught(
; CHECK-NEXT:  invoke
define i32 @faults_are_caught() personality ptr @__C_specific_handler {
  %r = invoke i32 @safe() to label %done unwind label %handler
done:
  ret i32 %r
handler:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 0
}

; Only the first cleanup is empty.
; CHECK-LABEL: @cleanups(
; CHECK-NEXT:  call void @risky()
; CHECK-NEXT:  invoke void @risky()
; CHECK-NOT:   empty
define void @cleanups(ptr %p) personality ptr @personality {
  invoke void @risky() to label %next unwind label %empty
next:
  invoke void @risky() to label %done unwind label %busy
done:
  ret void
empty:
  %e = landingpad { ptr, i32 } cleanup
  br label %again
busy:
  %f = landingpad { ptr, i32 } cleanup
  store i32 0, ptr %p
  br label %again
again:
  %either = phi { ptr, i32 } [ %e, %empty ], [ %f, %busy ]
  resume { ptr, i32 } %either
}
