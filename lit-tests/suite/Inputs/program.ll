@format = private constant [4 x i8] c"%d\0A\00"
@unrelated = global i32 5

declare i32 @printf(ptr, ...)

define i32 @sum(i32 %n, i32 %scale) {
entry:
  %total = alloca i32
  store i32 0, ptr %total
  br label %head

head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done

body:
  %square = mul i32 %scale, %scale
  %unused = xor i32 %i, 7
  %old = load i32, ptr %total
  %new = add nsw i32 %old, %square
  store i32 %new, ptr %total
  %next = sub nsw i32 %i, -1
  br label %head

done:
  %result = load i32, ptr %total
  ret i32 %result
}

define i32 @main(i32 %count, ptr %arguments) {
  %n = mul i32 %count, 100
  %sum = call i32 @sum(i32 %n, i32 3)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
