//! Each kind of bad input is refused, with a message that says why and an offset that says where.
//! `»` marks the place that the error must point at.

const DEBUG_INFO: &str = r#"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!2 = !{i32 2, !"Debug Info Version", i32 3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1)
!1 = !DIFile(filename: "a.c", directory: ".")
!3 = distinct !DISubprogram(name: "f", unit: !0)
!4 = distinct !DISubprogram(name: "g", unit: !0)
!5 = !DILocation(line: 1, scope: !3)
!6 = !DILocation(line: 1, scope: !4)
!7 = !DILocalVariable(name: "a", scope: !3, type: !DIBasicType(size: 32))
"#;

#[track_caller]
fn refused(marked: &str, complaint: &str) {
    let error = mini_ir::read((marked.replace('»', "") + DEBUG_INFO).as_bytes()).err().expect("the input is accepted");
    assert!(error.message.contains(complaint), "{marked}: {}", error.message);
    assert_eq!(Some(error.offset), marked.find('»'), "{marked}: {}", error.message);
}

#[track_caller]
fn body_refused(body: &str, complaint: &str) {
    refused(&format!("define void @f(i32 %x, ptr %p, i1 %c) !dbg !3 {{\n{body}\n}}"), complaint);
}

#[test]
fn syntax() {
    refused("»int main() { return 0; }", "expected a definition");
    refused("define void @f() »{ ret void", "never closed");
    refused("@g = global i32 0\n»@g = global i32 1", "defined twice");
    refused("@g = global ptr »@h", "@h is not defined");
    refused("@g = global »%t zeroinitializer", "%t is not defined");
    refused("»%t = type { [1 x %t] }", "contains itself");
    refused("@g = global i8 0 »/* ", "never closed");
    refused("@g = global i1 »icmp eq (ptr @g, ptr null)", "no 'icmp' constant expression");
    refused("@g = global float »0x3FB999999999999A", "a float can hold");
    refused("@g = global [2 x i8] »[i8 1]", "members");
    refused("target »datalayout = \"i64:3\"", "'i64:3'");
    body_refused("»\u{a0}ret void", "expected an instruction, but found the invisible character U+00A0");
    body_refused("»frobnicate i32 %x", "expected an instruction");
    body_refused("%y = add i32 %x, »%z\nret void", "%z is not defined");
    body_refused("%y = add i32 %x,»\nret void", "expected a value");
    body_refused("»%x = add i32 1, 1\nret void", "defined twice");
    body_refused("%y = add i32 1, 1\n»next:\nret void", "lacks a terminator");
}

#[test]
fn attributes() {
    refused("declare void @f() memory(argmem: »raed)", "one of none, read, write, readwrite");
    refused("declare void @f() memory(»argmen: read)", "argmem");
    refused("declare void @f() memory(argmem: read, »write)", "must come first");
    refused("declare void @f(ptr captures(»adress))", "one of address");
    refused("declare void @f(float nofpclass(»1024))", "no set");
    refused("declare void @f(ptr initializes(»(4, 0)))", "range of bytes");
    refused("»declare void @f(i32 nonnull)", "'nonnull' cannot stand on this i32");
    refused("»declare void @f(i32 range(i8 0, 2))", "'range' cannot stand");
    refused("»declare i64 @f(i32 returned)", "'returned' cannot stand");
    refused("%t = type opaque »declare void @f(ptr byval(%t))", "a type with a size");
    refused("»declare void @f() noinline alwaysinline", "both");
    body_refused("call void »%p(i32 align 4 %x)\nret void", "'align' cannot stand");
}

#[test]
fn intrinsics() {
    let mistyped = "declare void @llvm.memcpy()";
    assert_eq!(mini_ir::read(mistyped.as_bytes()).unwrap().to_string().trim(), mistyped);
    refused(&format!("{mistyped} define void @f() {{ call void »@llvm.memcpy() ret void }}"), "cannot have the type");
    body_refused("call i32 »@llvm.smax(i32 %x, i64 1)\nret void", "@llvm.smax cannot have the type");
    body_refused("»call i32 @llvm.abs(i32 %x, i1 %c)\nret void", "argument 2 of this intrinsic must be a number");
    body_refused("»call void @llvm.lifetime.end(ptr %p)\nret void", "must name an alloca");
}

#[test]
fn globals() {
    refused("@a = alias i8, ptr @b\n»@b = alias i8, getelementptr (i8, ptr @b, i64 1)", "leads back");
    refused("»@g = appending global i8 0", "only an array");
    refused("$f = comdat any\n»declare void @f() comdat", "a declaration");
}

#[test]
fn attachments() {
    body_refused("»%y = add i32 %x, 1, !range !{i32 0, i32 2}\nret void", "!range does not suit its 'add'");
    body_refused("»%y = load i32, ptr %p, !range !{i8 0, i8 2}\nret void", "!range");
    body_refused("»%y = load i32, ptr %p, !nonnull !{}\nret void", "!nonnull");
    body_refused("»br i1 %c, label %a, label %a, !prof !{!\"branch_weights\", i32 1}\na: ret void", "!prof");
    body_refused("»%y = load i32, ptr %p, !DIAssignID distinct !DIAssignID()\nret void", "'load' cannot have");
}

#[test]
fn exceptions() {
    let handler_refused = |handler: &str, complaint: &str| {
        let start = "define void @f() personality ptr null { invoke void @f() to label %a unwind label %b a: ret void";
        refused(&format!("{start} b: {handler} }}"), complaint);
    };
    handler_refused("»landingpad i8 ret void", "'cleanup' or constant clauses");
    handler_refused("%t = cleanuppad within none [] »catchret from %t to label %a", "needs a catchpad");
    handler_refused(
        "»%s = catchswitch within none [label %c] unwind to caller c: cleanuppad within none [] unreachable",
        "right kind",
    );
    body_refused("»%e = alloca swifterror ptr\nstore ptr %e, ptr %p\nret void", "swifterror");
}

#[test]
fn types() {
    body_refused("%y = add i64 »%x, 1\nret void", "%x is i32, but i64 is expected");
    body_refused("»%y = fadd i32 %x, %x\nret void", "'fadd' cannot take");
    body_refused("»%y = trunc i32 %x to i64\nret void", "cannot turn i32 into i64");
    body_refused("»store i32 1, i32 %x\nret void", "through a pointer");
    body_refused("»%y = getelementptr {i8}, ptr %p, i32 0, i32 1\nret void", "does not select a member");
    body_refused("»call void (i64) %p(i32 %x)\nret void", "argument 1 is i32");
    body_refused("»ret i32 %x", "the function returns void");
}

#[test]
fn control_flow() {
    body_refused("a:\n»br label %a", "entry block");
    body_refused("»switch i32 %x, label %a [i32 1, label %a i32 1, label %a]\na:\nret void", "distinct");
    body_refused("a:\nbr i1 %c, label %b, label %d\nb:\nbr label %d\nd:\n»%y = phi i32 [0, %a]\nret void", "2 edges");
    body_refused("a:\nbr label %b\nb:\n»%y = phi i32 [0, %b]\nret void", "do not match");
    body_refused("»%y = add i32 %z, 1\n%z = add i32 %x, 1\nret void", "does not dominate");
    body_refused(
        "br i1 %c, label %a, label %b\na:\n%y = add i32 %x, 1\nbr label %b\nb:\n»store i32 %y, ptr %p\nret void",
        "does not dominate",
    );
    body_refused("»invoke void %p() to label %a unwind label %a\na:\nret void", "exception pad");
}

#[test]
fn debug_info() {
    let between_phis = "a:\nbr label %b\nb:\n%y = phi i32 [0, %a]\n#dbg_value(i32 %y, !7, !DIExpression(), !5)\n»%z = phi i32 [0, %a]\nret void";
    body_refused(between_phis, "every debug record");
    body_refused("»ret void, !dbg !6", "another function");
    body_refused("ret void, !dbg »!DILocation(scope: !7)", "scope must be a subprogram or a block");
    body_refused("»ret void, !dbg !1", "must be a !DILocation");
    body_refused("»#dbg_value(i32 %x, !1, !DIExpression(), !5)\nret void", "!DILocalVariable");
    body_refused("»#dbg_value(i32 %x, !7, !DIExpression(DW_OP_LLVM_fragment, 16, 32), !5)\nret void", "proper part");
    body_refused("#dbg_value(i32 %x, !7, !DIExpression»(DW_OP_plus_uconst), !5)\nret void", "lacks an argument");
    refused("!20 = !DIFile(»colour: 3)", "no field 'colour'");
    refused("!20 = !DIFile»(filename: \"a\")", "needs the field 'directory'");
    refused("!20 = !{»!99}", "!99 is not defined");
    refused("»!20 = !DILocalVariable(scope: !3, type: !1)", "wrong kind of node");
    refused("»!20 = distinct !DILexicalBlock(scope: !20)", "must lead to");
    refused("»!20 = !DISubroutineType(types: !{!5})", "the list in 'types'");

    let unversioned = mini_ir::read(DEBUG_INFO.replace("i32 3", "i32 2").as_bytes());
    assert!(unversioned.err().unwrap().message.contains("Debug Info Version"));
}
