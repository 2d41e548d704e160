; ModuleID = 'dot.c'
source_filename = "dot.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@total = dso_local global i64 0, align 8, !dbg !0

; Function Attrs: nounwind uwtable
define dso_local void @dot(ptr noalias noundef %a, ptr noalias noundef %b, i32 noundef %n, i32 noundef %stride) #0 !dbg !17 {
entry:
  %a.addr = alloca ptr, align 8
  %b.addr = alloca ptr, align 8
  %n.addr = alloca i32, align 4
  %stride.addr = alloca i32, align 4
  %odd = alloca i32, align 4
  %i = alloca i32, align 4
  store ptr %a, ptr %a.addr, align 8, !tbaa !32
    #dbg_declare(ptr %a.addr, !25, !DIExpression(), !35)
  store ptr %b, ptr %b.addr, align 8, !tbaa !32
    #dbg_declare(ptr %b.addr, !26, !DIExpression(), !36)
  store i32 %n, ptr %n.addr, align 4, !tbaa !13
    #dbg_declare(ptr %n.addr, !27, !DIExpression(), !37)
  store i32 %stride, ptr %stride.addr, align 4, !tbaa !13
    #dbg_declare(ptr %stride.addr, !28, !DIExpression(), !38)
  call void @llvm.lifetime.start.p0(ptr %odd) #2, !dbg !39
    #dbg_declare(ptr %odd, !29, !DIExpression(), !40)
  store i32 0, ptr %odd, align 4, !dbg !41, !tbaa !13
  call void @llvm.lifetime.start.p0(ptr %i) #2, !dbg !42
    #dbg_declare(ptr %i, !30, !DIExpression(), !43)
  store i32 0, ptr %i, align 4, !dbg !44, !tbaa !13
  br label %for.cond, !dbg !42

for.cond:                                         ; preds = %for.inc, %entry
  %0 = load i32, ptr %i, align 4, !dbg !45, !tbaa !13
  %1 = load i32, ptr %n.addr, align 4, !dbg !47, !tbaa !13
  %cmp = icmp slt i32 %0, %1, !dbg !48
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !49

for.cond.cleanup:                                 ; preds = %for.cond
  call void @llvm.lifetime.end.p0(ptr %i) #2, !dbg !50
  br label %for.end

for.body:                                         ; preds = %for.cond
  %2 = load i32, ptr %i, align 4, !dbg !51, !tbaa !13
  %and = and i32 %2, 1, !dbg !54
  %tobool = icmp ne i32 %and, 0, !dbg !55
  br i1 %tobool, label %if.then, label %if.end, !dbg !56

if.then:                                          ; preds = %for.body
  %3 = load i32, ptr %odd, align 4, !dbg !57, !tbaa !13
  %inc = add nsw i32 %3, 1, !dbg !58
  store i32 %inc, ptr %odd, align 4, !dbg !59, !tbaa !13
  br label %if.end, !dbg !60

if.end:                                           ; preds = %if.then, %for.body
  %4 = load ptr, ptr %a.addr, align 8, !dbg !61, !tbaa !32
  %5 = load i32, ptr %i, align 4, !dbg !62, !tbaa !13
  %idxprom = sext i32 %5 to i64, !dbg !61
  %arrayidx = getelementptr inbounds i32, ptr %4, i64 %idxprom, !dbg !61
  %6 = load i32, ptr %arrayidx, align 4, !dbg !61, !tbaa !13
  %7 = load ptr, ptr %b.addr, align 8, !dbg !63, !tbaa !32
  %8 = load i32, ptr %i, align 4, !dbg !64, !tbaa !13
  %9 = load i32, ptr %stride.addr, align 4, !dbg !65, !tbaa !13
  %mul = mul nsw i32 %8, %9, !dbg !66
  %idxprom1 = sext i32 %mul to i64, !dbg !63
  %arrayidx2 = getelementptr inbounds i32, ptr %7, i64 %idxprom1, !dbg !63
  %10 = load i32, ptr %arrayidx2, align 4, !dbg !63, !tbaa !13
  %mul3 = mul nsw i32 %6, %10, !dbg !67
  %conv = sext i32 %mul3 to i64, !dbg !61
  %11 = load i64, ptr @total, align 8, !dbg !68, !tbaa !69
  %add = add nsw i64 %11, %conv, !dbg !71
  store i64 %add, ptr @total, align 8, !dbg !72, !tbaa !69
  br label %for.inc, !dbg !73

for.inc:                                          ; preds = %if.end
  %12 = load i32, ptr %i, align 4, !dbg !74, !tbaa !13
  %inc4 = add nsw i32 %12, 1, !dbg !75
  store i32 %inc4, ptr %i, align 4, !dbg !76, !tbaa !13
  br label %for.cond, !dbg !50, !llvm.loop !77

for.end:                                          ; preds = %for.cond.cleanup
  call void @llvm.lifetime.end.p0(ptr %odd) #2, !dbg !81
  ret void, !dbg !82
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!6, !7, !8, !9, !10, !11}
!llvm.ident = !{!12}
!llvm.errno.tbaa = !{!13}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "total", scope: !2, file: !3, line: 3, type: !5, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "dot.c", directory: ".", checksumkind: CSK_MD5, checksum: "247d402d21e392737975191ab601dc34")
!4 = !{!0}
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !{i32 7, !"Dwarf Version", i32 5}
!7 = !{i32 2, !"Debug Info Version", i32 3}
!8 = !{i32 1, !"wchar_size", i32 4}
!9 = !{i32 8, !"PIC Level", i32 2}
!10 = !{i32 7, !"PIE Level", i32 2}
!11 = !{i32 7, !"uwtable", i32 2}
!12 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!13 = !{!14, !14, i64 0}
!14 = !{!"int", !15, i64 0}
!15 = !{!"omnipotent char", !16, i64 0}
!16 = !{!"Simple C/C++ TBAA"}
!17 = distinct !DISubprogram(name: "dot", scope: !3, file: !3, line: 5, type: !18, scopeLine: 5, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !2, retainedNodes: !24, keyInstructions: true)
!18 = !DISubroutineType(types: !19)
!19 = !{null, !20, !20, !23, !23}
!20 = !DIDerivedType(tag: DW_TAG_restrict_type, baseType: !21)
!21 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !22, size: 64)
!22 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !23)
!23 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!24 = !{!25, !26, !27, !28, !29, !30}
!25 = !DILocalVariable(name: "a", arg: 1, scope: !17, file: !3, line: 5, type: !20)
!26 = !DILocalVariable(name: "b", arg: 2, scope: !17, file: !3, line: 5, type: !20)
!27 = !DILocalVariable(name: "n", arg: 3, scope: !17, file: !3, line: 5, type: !23)
!28 = !DILocalVariable(name: "stride", arg: 4, scope: !17, file: !3, line: 5, type: !23)
!29 = !DILocalVariable(name: "odd", scope: !17, file: !3, line: 6, type: !23)
!30 = !DILocalVariable(name: "i", scope: !31, file: !3, line: 7, type: !23)
!31 = distinct !DILexicalBlock(scope: !17, file: !3, line: 7, column: 5)
!32 = !{!33, !33, i64 0}
!33 = !{!"p1 int", !34, i64 0}
!34 = !{!"any pointer", !15, i64 0}
!35 = !DILocation(line: 5, column: 30, scope: !17)
!36 = !DILocation(line: 5, column: 53, scope: !17)
!37 = !DILocation(line: 5, column: 60, scope: !17)
!38 = !DILocation(line: 5, column: 67, scope: !17)
!39 = !DILocation(line: 6, column: 5, scope: !17)
!40 = !DILocation(line: 6, column: 9, scope: !17)
!41 = !DILocation(line: 6, column: 9, scope: !17, atomGroup: 1, atomRank: 1)
!42 = !DILocation(line: 7, column: 10, scope: !31)
!43 = !DILocation(line: 7, column: 14, scope: !31)
!44 = !DILocation(line: 7, column: 14, scope: !31, atomGroup: 2, atomRank: 1)
!45 = !DILocation(line: 7, column: 21, scope: !46)
!46 = distinct !DILexicalBlock(scope: !31, file: !3, line: 7, column: 5)
!47 = !DILocation(line: 7, column: 25, scope: !46)
!48 = !DILocation(line: 7, column: 23, scope: !46, atomGroup: 3, atomRank: 1)
!49 = !DILocation(line: 7, column: 5, scope: !31, atomGroup: 4, atomRank: 1)
!50 = !DILocation(line: 7, column: 5, scope: !46)
!51 = !DILocation(line: 8, column: 13, scope: !52)
!52 = distinct !DILexicalBlock(scope: !53, file: !3, line: 8, column: 13)
!53 = distinct !DILexicalBlock(scope: !46, file: !3, line: 7, column: 33)
!54 = !DILocation(line: 8, column: 15, scope: !52)
!55 = !DILocation(line: 8, column: 15, scope: !52, atomGroup: 5, atomRank: 2)
!56 = !DILocation(line: 8, column: 15, scope: !52, atomGroup: 5, atomRank: 1)
!57 = !DILocation(line: 8, column: 23, scope: !52)
!58 = !DILocation(line: 8, column: 23, scope: !52, atomGroup: 6, atomRank: 2)
!59 = !DILocation(line: 8, column: 23, scope: !52, atomGroup: 6, atomRank: 1)
!60 = !DILocation(line: 8, column: 20, scope: !52)
!61 = !DILocation(line: 9, column: 18, scope: !53)
!62 = !DILocation(line: 9, column: 20, scope: !53)
!63 = !DILocation(line: 9, column: 25, scope: !53)
!64 = !DILocation(line: 9, column: 27, scope: !53)
!65 = !DILocation(line: 9, column: 31, scope: !53)
!66 = !DILocation(line: 9, column: 29, scope: !53)
!67 = !DILocation(line: 9, column: 23, scope: !53)
!68 = !DILocation(line: 9, column: 15, scope: !53)
!69 = !{!70, !70, i64 0}
!70 = !{!"long", !15, i64 0}
!71 = !DILocation(line: 9, column: 15, scope: !53, atomGroup: 7, atomRank: 2)
!72 = !DILocation(line: 9, column: 15, scope: !53, atomGroup: 7, atomRank: 1)
!73 = !DILocation(line: 10, column: 5, scope: !53, atomGroup: 9, atomRank: 1)
!74 = !DILocation(line: 7, column: 29, scope: !46)
!75 = !DILocation(line: 7, column: 29, scope: !46, atomGroup: 8, atomRank: 2)
!76 = !DILocation(line: 7, column: 29, scope: !46, atomGroup: 8, atomRank: 1)
!77 = distinct !{!77, !78, !79, !80}
!78 = !DILocation(line: 7, column: 5, scope: !31)
!79 = !DILocation(line: 10, column: 5, scope: !31)
!80 = !{!"llvm.loop.mustprogress"}
!81 = !DILocation(line: 11, column: 1, scope: !17)
!82 = !DILocation(line: 11, column: 1, scope: !17, atomGroup: 10, atomRank: 1)
