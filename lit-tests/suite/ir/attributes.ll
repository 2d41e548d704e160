; Attributes are printed in LLVM's one spelling.
; RUN: mini-opt %s | FileCheck %s

; CHECK: @values(ptr readonly captures(address, provenance, ret: address) initializes((0, 4), (8, 12)), ptr captures(none), i8 range(i8 -56, -1), float nofpclass(snan inf))
declare void @values(ptr initializes((0,4),(8,12)) captures(provenance, address, ret: address) readonly, ptr nocapture,
                     i8 range(i8 200, 255), float nofpclass(pinf ninf snan))

; CHECK: Attrs: memory(argmem: read){{$}}
declare void @old() argmemonly readonly
; CHECK: Attrs: memory(read, argmem: none, errnomem: write) uwtable vscale_range(2,2){{$}}
declare void @new() vscale_range(2) uwtable(async) memory(read, errnomem : write, inaccessiblemem:read, argmem: none)
; CHECK: Attrs: nounwind of_the_future(a, b){{$}}
declare void @unknown() of_the_future(a,  b) nounwind
