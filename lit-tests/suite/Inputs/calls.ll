define i32 @top(i32 %x) {
  %unused = add i32 %x, 1
  %r = call i32 @leaf(i32 %x)
  ret i32 %r
}

define i32 @leaf(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = add i32 %y, 5
  ret i32 %z
}
