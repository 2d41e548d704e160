//! How `mini-opt`'s time and memory grow when its input grows tenfold, for the shapes that make optimisers quadratic.
//!
//! `cargo bench --bench growth -- WORD...` takes only the shapes whose names contain one of the words.

#[expect(dead_code, reason = "the inputs here are generated")]
mod common;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUNS: usize = 3;
const PIPELINES: [(&str, &str); 3] = [
    ("loops", "mem2reg,loop-rotate,licm,adce,loop-reduce"),
    ("O2", "default<O2>,loop-reduce"),
    ("late", "mem2reg,loop-rotate,jump-threading,schedule,dbg-rebase"),
];

/// A C program, in which `repeated` stands `size` times, with `{k}` counting from 0 and `{next}` from 1.
struct Shape {
    name: &'static str,
    size: usize,
    opening: &'static str,
    repeated: &'static str,
    closing: &'static str,
}

impl Shape {
    const fn new(name: &'static str, size: usize, repeated: &'static str) -> Self {
        Self { name, size, opening: "", repeated, closing: "" }
    }

    const fn between(self, opening: &'static str, closing: &'static str) -> Self {
        Self { opening, closing, ..self }
    }

    /// The braces that are left open are closed at the end.
    fn statements(&self, size: usize) -> String {
        let text = self.text(size);
        let ends = "}".repeat(text.matches('{').count() - text.matches('}').count());
        format!("int f(int *restrict a, int n) {{ int s = n;\n{text}{ends}\nreturn s; }}")
    }

    fn text(&self, size: usize) -> String {
        let number = |text: &str, k: usize| text.replace("{k}", &k.to_string()).replace("{next}", &(k + 1).to_string());
        let lines: Vec<String> = (0..size).map(|k| number(self.repeated, k)).collect();
        [self.opening, &lines.join("\n"), &number(self.closing, size)].join("\n")
    }
}

const IN_ONE_FUNCTION: [Shape; 12] = [
    Shape::new("straight line", 3000, "s = s * 3 + a[{k}]; a[{next}] = s;"),
    Shape::new("dead chain", 3000, "int v{next} = v{k} * 3 + {k};").between("int v0 = n;", "use(s);"),
    Shape::new("diamonds", 1000, "int v{k}; if (a[{k}] > s) v{k} = s; else use(v{k} = 1); s += v{k};"),
    Shape::new("chain of blocks", 10_000, "goto b{k}; b{k}: s = s * 3 + n;"),
    Shape::new("switch", 1000, "case {k}: s = s * {k} + n; break;").between("while (n--) switch (a[n]) {", ""),
    Shape::new("many loops", 300, "for (int i = 0; i < n; i++) a[i * 3 + {k}] += s * n;"),
    Shape::new("nested scopes", 100, "{ int v{k} = s + {k}; if (a[{k}]) use(v{k}); s ^= v{k};"),
    Shape::new("dead edges", 1000, "if (never) { s = a[{k}]; goto out; } use(s);").between("int never = 0;", "out:;"),
    Shape::new("loop nest", 100, "for (int i{k} = 0; i{k} < n; i{k}++) { s += a[i{k}];"),
    Shape::new("promotions", 300, "g[{k}] += i;").between(LOOP, ""),
    Shape::new("addresses", 200, "s += a[i * {next} + {k}];").between(LOOP, ""),
    Shape::new("loop exits", 300, "if ((s += a[i + {k}]) == {k}) break;").between(LOOP, ""),
];
const LOOP: &str = "for (long i = 0; i < n; i++) {";

const OF_FUNCTIONS: [Shape; 3] = [
    Shape::new("small functions", 10_000, "int f{k}(int x) { return x * {k} + 1; }"),
    Shape::new("external calls", 2000, "int f{next}(int x) { return f{k}(x + 1) ^ x; }").between("int f0(int);", ""),
    Shape::new("static calls", 2000, "static int f{next}(int x) { use(x); return f{k}(x + 1); }")
        .between("int f0(int);", "int f(int x) { return f{k}(x); }"),
];

fn main() -> io::Result<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |shape: &&Shape| words.is_empty() || words.iter().any(|word| shape.name.contains(word));
    println!(
        "{:<16}{}",
        "shape",
        PIPELINES.map(|(name, _)| format!("{:>35}", name.to_owned() + ": time, memory")).concat()
    );
    IN_ONE_FUNCTION.iter().filter(is_wanted).try_for_each(|shape| measure(shape, Shape::statements))?;
    OF_FUNCTIONS.iter().filter(is_wanted).try_for_each(|shape| measure(shape, Shape::text))
}

fn measure(shape: &Shape, program: fn(&Shape, usize) -> String) -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let small = compile(&program(shape, shape.size), &scratch.path().join("small.c"))?;
    let large = compile(&program(shape, 10 * shape.size), &scratch.path().join("large.c"))?;
    print!("{:<16}", shape.name);
    for (_, passes) in PIPELINES {
        let commands = [&small, &large].map(|module| optimiser(module, passes));
        let memory = common::peak_memory(&commands[1])? / common::peak_memory(&commands[0])?;
        let [small, large] = common::medians(RUNS, commands)?;
        print!("{small:>9.3} ->{large:>7.3} s{:>6.1}x{memory:>6.1}x", large / small);
    }
    println!();
    Ok(())
}

fn compile(program: &str, source: &Path) -> io::Result<PathBuf> {
    std::fs::write(source, format!("extern int g[]; void use(int);\n{program}"))?;
    let module = source.with_extension("ll");
    let flags =
        "-w -O2 -g -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers -fbracket-depth=2000 -S -emit-llvm";
    common::run(Command::new("clang-22").args(flags.split(' ')).arg(source).arg("-o").arg(&module))?;
    Ok(module)
}

fn optimiser(module: &Path, passes: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mini-opt"));
    command.args(["-S", &format!("-passes={passes}")]).arg(module);
    command
}
