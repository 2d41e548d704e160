//! Input that is huge in one way is read and written in proportion to its text, or refused with the limit's name.

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[track_caller]
fn rewritten(text: &str) -> String {
    mini_ir::read(text.as_bytes()).unwrap().to_string()
}

#[track_caller]
fn refused(text: &str, complaint: &str) {
    let error = mini_ir::read(text.as_bytes()).err().expect("the input is accepted");
    assert!(error.message.contains(complaint), "{}", error.message);
}

#[test]
fn huge_types_and_numbers_take_no_room() {
    let text = "@4000000000 = global [4294967295 x i64] zeroinitializer
        define <4294967295 x i8388608> @f(i8 %4000000000) #4000000000 {
          ret <4294967295 x i8388608> splat (i8388608 -1), !note !4000000000
        }
        attributes #4000000000 = { nounwind }
        !4000000000 = !{}";
    let output = rewritten(text);
    assert!(output.contains("global [4294967295 x i64] zeroinitializer"));
    assert!(output.contains("@f(i8 %0) #0 {\n  ret <4294967295 x i8388608> splat (i8388608 -1), !note !0"));
}

#[test]
fn long_chains_need_no_stack() {
    let nodes = repeated(1_000_000, |at| format!("!{at} = !{{!{}}}\n", at + 1));
    assert!(rewritten(&format!("!first = !{{!0}}\n{nodes}!1000000 = !{{}}")).ends_with("!1000000 = !{}\n"));
    let blocks = repeated(100_000, |at| format!("{at}: br label %{}\n", at + 1));
    assert!(rewritten(&format!("define void @f() {{ {blocks} ret void }}")).ends_with("%99999\n  ret void\n}\n"));
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize, open: &str, core: &str, close: &str| open.repeat(depth) + core + &close.repeat(depth);
    let array = |depth: usize| format!("@g = external global {}", nested(depth, "[1 x ", "i8", "]"));
    assert_eq!(rewritten(&array(256)).trim(), array(256));
    refused(&array(257), "nested more than 256");
    refused(&format!("@g = global i8 {}", nested(9000, "add (i8 ", "1", ", i8 1)")), "nested");
    refused(&format!("!0 = {}", nested(9000, "!{", "", "}")), "nested");
    let structs = |depth: usize| {
        repeated(depth, |at| format!("%{at} = type {{ %{} }}\n", at + 1)) + &format!("%{depth} = type {{}}")
    };
    assert!(rewritten(&structs(250)).contains("%249 = type { %250 }"));
    refused(&structs(9000), "nested");
}

#[test]
fn sizes_are_limited() {
    refused("@g = external global i8388609", "1 to 8388608 bits");
    refused(&format!("@g = global i8388608 {}", "9".repeat(20_001)), "20000 digits");
    let doubling = repeated(60, |at| format!("%{} = type [1 x {{ %{at}, %{at} }}]\n", at + 1));
    refused(&format!("%0 = type i8\n{doubling}"), "when written out");
    let attachments = repeated(101, |at| format!(", !kind{at} !{{}}"));
    refused(&format!("define void @f() {{ ret void{attachments} }}"), "100 attachments");
}
