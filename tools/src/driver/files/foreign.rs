//! Files that are not IR text but are often given in its place, and the way from each to IR text.

use std::path::Path;

use crate::command_text::quoted;

const EMIT: &str = "-O2 -g -Xclang -disable-llvm-passes -S -emit-llvm";

/// What a file that could not be read is, and what to do about it. `path` is `None` for standard input.
pub(super) fn advice(path: Option<&Path>, text: &[u8]) -> Option<String> {
    let name = path.map_or("-".into(), Path::to_string_lossy);
    let file = quoted(&name);
    let compiled = |what: &str| (what.to_owned(), format!("clang-22 {EMIT} SOURCE -o out.ll"));
    let (what, command) = match text {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => {
            ("LLVM bitcode".into(), format!("llvm-dis-22 {file} -o out.ll"))
        }
        // ELF, Mach-O, WebAssembly, and COFF for x86-64, x86 and AArch64.
        [0x7f, b'E', b'L', b'F', ..]
        | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
        | [0, b'a', b's', b'm', ..]
        | [b'M', b'Z', ..]
        | [0x64, 0x86 | 0xaa, ..]
        | [0x4c, 0x01, ..] => compiled("an object file or a program"),
        _ if text.starts_with(b"!<arch>\n") => compiled("a library"),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            ("UTF-16 text".into(), format!("iconv -f UTF-16 -t UTF-8 {file} > out.ll"))
        }
        [0x1f, 0x8b, ..] => ("compressed".into(), format!("gzip -dc {file} > out.ll")),
        _ => match path.and_then(Path::extension).and_then(|extension| extension.to_str()) {
            Some("cc" | "cpp" | "cxx" | "hpp") => ("C++ source".into(), format!("clang++-22 {EMIT} {file} -o out.ll")),
            Some("rs") => {
                ("Rust source".into(), format!("rustc -O -g -C no-prepopulate-passes --emit=llvm-ir {file} -o out.ll"))
            }
            extension if matches!(extension, Some("c" | "h" | "i")) || has_line(text, &["#include", "int main("]) => {
                ("C source".into(), format!("clang-22 {EMIT} -x c {file} -o out.ll"))
            }
            _ if has_line(text, &[".text", ".globl", ".section"]) => compiled("assembly"),
            _ => return None,
        },
    };
    Some(format!("is {what}; to get IR text, run: {command}"))
}

/// Whether some line begins with one of `starts`, other than as a block's label.
fn has_line(text: &[u8], starts: &[&str]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
    lines.any(|line| starts.iter().any(|start| line.starts_with(start.as_bytes())) && !line.contains(&b':'))
}
