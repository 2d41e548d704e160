; RUN: mini-opt %s -passes=dse | FileCheck %s
; An exception skips a landing pad that does not catch it, and the caller may then read the memory.

@int = external constant ptr
declare i32 @personality(...)
declare void @may_throw() willreturn

; CHECK-LABEL: @catches_some(
; CHECK-NEXT:  store i32 1
define void @catches_some(ptr noalias %p) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @int
  br label %done
done:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @catches_all(
; CHECK-NEXT:  invoke
define void @catches_all(ptr noalias %p) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @cleans_up(
; CHECK-NEXT:  invoke
define void @cleans_up(ptr noalias %p) personality ptr @personality {
  store i32 1, ptr %p
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  store i32 2, ptr %p
  ret void
}
