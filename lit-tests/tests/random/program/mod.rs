//! Seeded random modules. Variables live in memory, so control flow can be anything; the passes make the SSA.

mod expressions;
mod memory;

use std::fmt::Write;

use fastrand::Rng;

const WIDTHS: [u32; 6] = [8, 16, 32, 32, 64, 64];
const VARIABLES: usize = 6;

const PRELUDE: &str = r#"target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"
@table = global [16 x i64] zeroinitializer
@total = global i64 0
@fixed = constant [4 x i64] [i64 1, i64 -2, i64 72623859790382856, i64 0]
%record = type { i32, i16, i8, i8, [2 x i32], i64 }
declare void @probe() nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @observe(i64)
declare void @touch(ptr)
declare i32 @personality(...)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "random.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
"#;

/// Three functions, each of which may call those before it.
pub fn module(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    PRELUDE.to_owned() + &(0..3).map(|index| Function::new(rng.fork(), index).write()).collect::<String>()
}

struct Function {
    rng: Rng,
    index: usize,
    text: String,
    names: usize,
    widths: [u32; VARIABLES],
    /// Every label that a jump may go to: those already placed, and the ends of the enclosing statements.
    labels: Vec<String>,
    /// The variables that count the enclosing loops.
    counters: Vec<usize>,
    /// How many statements may still be written.
    budget: usize,
}

impl Function {
    fn new(mut rng: Rng, index: usize) -> Self {
        let (widths, budget) =
            (std::array::from_fn(|_| WIDTHS[rng.usize(..WIDTHS.len())]), rng.usize(4..10 + 8 * index));
        Self { rng, index, text: String::new(), names: 0, widths, labels: Vec::new(), counters: Vec::new(), budget }
    }

    fn write(mut self) -> String {
        let (index, scope) = (self.index, self.scope());
        let linkage = if index == 0 { "internal" } else { "" };
        let exclusive = self.pick(&["", "noalias"]);
        _ = writeln!(
            self.text,
            "define {linkage} i64 @f{index}(ptr {exclusive} %p, i64 %x, i64 %y) personality ptr @personality !dbg !{scope} {{"
        );
        self.declare("fuel", "i32", 32);
        self.emit("store i32 6, ptr %fuel");
        self.declare("real", "double", 64);
        self.emit("store double 1.5, ptr %real");
        self.declare_objects();
        for (variable, width) in self.widths.into_iter().enumerate() {
            self.declare(&format!("v{variable}"), &format!("i{width}"), width);
            let argument = self.pick(&["%x", "%y", "0", "3"]);
            let start = self.resize(argument, 64, width);
            self.emit(&format!("store i{width} {start}, ptr %v{variable}"));
        }
        while self.budget > 0 {
            self.statement(0);
        }
        self.emit("call void @probe()");
        let result = self.expression(64, 2);
        self.emit(&format!("ret i64 {result}"));
        let subprogram = format!("name: \"f{index}\", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0");
        format!("{}}}\n!{scope} = distinct !DISubprogram({subprogram})\n", self.text)
    }

    fn scope(&self) -> usize {
        10 + self.index
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn location(&mut self) -> String {
        self.names += 1;
        format!("!DILocation(line: {}, scope: !{})", self.names, self.scope())
    }

    fn emit(&mut self, instruction: &str) {
        let location = self.location();
        _ = writeln!(self.text, "  {instruction}, !dbg {location}");
    }

    fn value(&mut self, instruction: &str) -> String {
        let name = self.fresh("%t");
        self.emit(&format!("{name} = {instruction}"));
        name
    }

    /// Adds lines at the start of the entry block.
    fn prepend(&mut self, lines: &str) {
        self.text.insert_str(self.text.find('\n').expect("the header is written") + 1, lines);
    }

    fn begin(&mut self, label: &str) {
        _ = writeln!(self.text, "{label}:");
    }

    fn fall_into(&mut self, label: &str) {
        self.emit(&format!("br label %{label}"));
        self.begin(label);
    }

    fn declare(&mut self, name: &str, ty: &str, width: u32) {
        _ = writeln!(self.text, "  %{name} = alloca {ty}");
        self.describe(name, width);
    }

    fn describe(&mut self, name: &str, width: u32) {
        let ty_node = format!("!DIBasicType(name: \"u{width}\", size: {width}, encoding: DW_ATE_unsigned)");
        let variable =
            format!("!DILocalVariable(name: \"{name}\", scope: !{}, file: !1, type: {ty_node})", self.scope());
        let location = self.location();
        _ = writeln!(self.text, "    #dbg_declare(ptr %{name}, {variable}, !DIExpression(), {location})");
    }

    fn statements(&mut self, depth: usize) {
        (0..self.rng.usize(1..4)).for_each(|_| self.statement(depth + 1));
    }

    fn statement(&mut self, depth: usize) {
        self.budget = self.budget.saturating_sub(1);
        // A loop whose body changes its counter may never end, and such runs are the slowest to check.
        let spared = if self.rng.usize(..16) == 0 { &[][..] } else { &self.counters };
        let free: Vec<usize> = (0..VARIABLES).filter(|variable| !spared.contains(variable)).collect();
        let variable = self.pick(&free);
        let width = self.widths[variable];
        match self.rng.usize(..if self.budget == 0 || depth > 3 { 15 } else { 26 }) {
            0..=2 => {
                let value = self.expression(width, 2);
                self.emit(&format!("store i{width} {value}, ptr %v{variable}"));
            }
            3 | 4 => {
                let step = self.expression(width, 0);
                self.step(variable, &step, "");
            }
            5 | 6 => {
                let (value, address, volatile) =
                    (self.expression(width, 1), self.address(), self.pick(&["", "", "", "volatile"]));
                self.emit(&format!("store {volatile} i{width} {value}, ptr {address}, align 1"));
            }
            7 | 8 => self.emit("call void @probe()"),
            9 => self.call(variable),
            10 => self.jump(),
            11..=13 => self.change_objects(width),
            14 => {
                let value = self.real(2);
                self.emit(&format!("store double {value}, ptr %real"));
            }
            15..=18 => self.counted_loop(variable, depth),
            19..=21 => self.branches(depth),
            22 => self.switch(depth),
            23 => self.invoke(depth),
            24 => self.scoped_local(variable, depth),
            _ => self.dead_code(depth),
        }
    }

    fn step(&mut self, variable: usize, by: &str, flags: &str) {
        let width = self.widths[variable];
        let old = self.read(variable, width);
        let new = self.value(&format!("add {flags} i{width} {old}, {by}"));
        self.emit(&format!("store i{width} {new}, ptr %v{variable}"));
    }

    fn call(&mut self, variable: usize) {
        let argument = self.expression(64, 1);
        match self.rng.usize(..6) {
            0 => self.emit("call void @touch(ptr %array)"),
            1..=4 if self.index > 0 => {
                let callee = self.rng.usize(..self.index);
                let result = self.value(&format!("call i64 @f{callee}(ptr %p, i64 {argument}, i64 %y)"));
                let (result, width) = (self.resize(&result, 64, self.widths[variable]), self.widths[variable]);
                self.emit(&format!("store i{width} {result}, ptr %v{variable}"));
            }
            _ => self.emit(&format!("call void @observe(i64 {argument})")),
        }
    }

    /// A `break`, a `continue`, or a jump into the middle of an earlier loop. Each burns fuel, so that runs end.
    fn jump(&mut self) {
        let Some(target) = self.rng.choice(&self.labels).cloned() else { return };
        let (condition, burn, next) = (self.condition(), self.fresh("burn"), self.fresh("next"));
        self.emit(&format!("br i1 {condition}, label %{burn}, label %{next}"));
        self.begin(&burn);
        let fuel = self.value("load i32, ptr %fuel");
        let less = self.value(&format!("sub i32 {fuel}, 1"));
        self.emit(&format!("store i32 {less}, ptr %fuel"));
        let has_some = self.value(&format!("icmp sgt i32 {less}, 0"));
        self.emit(&format!("br i1 {has_some}, label %{target}, label %{next}"));
        self.begin(&next);
    }

    fn counted_loop(&mut self, variable: usize, depth: usize) {
        let (width, [test, body, latch, done]) =
            (self.widths[variable], ["test", "body", "latch", "done"].map(|it| self.fresh(it)));
        let (step, predicates): (i32, &[&str]) = match self.pick(&[1, 1, 1, 2, 3, -1, -2]) {
            1 => (1, &["slt", "sle", "ult", "ule", "ne"]),
            step @ 2.. => (step, &["slt", "ult"]),
            step => (step, &["sgt", "sge"]),
        };
        let mut ends = [self.rng.i32(0..3).to_string(), self.rng.i32(3..9).to_string()];
        if self.rng.bool() {
            let any = self.expression(width, 0);
            ends[1] = self.value(&format!("and i{width} {any}, 7"));
        }
        let (start, predicate) = (&ends[usize::from(step < 0)], self.pick(predicates));
        // A jump into the loop must find the limit too.
        let limit = self.fresh("%limit");
        self.prepend(&format!("  {limit} = alloca i{width}\n  store i{width} 0, ptr {limit}\n"));
        self.emit(&format!("store i{width} {}, ptr {limit}", ends[usize::from(step > 0)]));
        self.emit(&format!("store i{width} {start}, ptr %v{variable}"));
        let first = if self.rng.usize(..4) == 0 { &body } else { &test };
        self.emit(&format!("br label %{first}"));

        self.begin(&test);
        let (counter, limit) = (self.read(variable, width), self.value(&format!("load i{width}, ptr {limit}")));
        let more = self.value(&format!("icmp {predicate} i{width} {counter}, {limit}"));
        self.emit(&format!("br i1 {more}, label %{body}, label %{done}"));
        self.begin(&body);
        self.labels.extend([latch.clone(), done.clone()]);
        self.counters.push(variable);
        self.statements(depth);
        self.counters.pop();
        self.fall_into(&latch);
        let flags = self.pick(&["", "nsw", "nsw"]);
        self.step(variable, &step.to_string(), flags);
        self.emit(&format!("br label %{test}"));
        self.begin(&done);
    }

    /// Writes each arm, and the block where they meet.
    fn arms(&mut self, labels: &[String], depth: usize) {
        let join = self.fresh("join");
        for (index, label) in labels.iter().enumerate() {
            self.begin(label);
            if self.rng.usize(..4) > 0 {
                self.statements(depth);
            }
            let falls_through = labels.get(index + 1).filter(|_| self.rng.usize(..5) == 0);
            self.emit(&format!("br label %{}", falls_through.unwrap_or(&join)));
        }
        self.begin(&join);
    }

    fn branches(&mut self, depth: usize) {
        let (condition, labels) = (self.condition(), ["then", "else"].map(|it| self.fresh(it)));
        self.emit(&format!("br i1 {condition}, label %{}, label %{}", labels[0], labels[1]));
        self.arms(&labels, depth);
    }

    fn switch(&mut self, depth: usize) {
        let (value, labels) = (self.expression(32, 1), ["case"; 3].map(|it| self.fresh(it)));
        let cases: String = (0..self.rng.usize(1..6))
            .map(|case| format!(" i32 {case}, label %{}", labels[self.rng.usize(..3)]))
            .collect();
        self.emit(&format!("switch i32 {value}, label %{} [{cases} ]", labels[0]));
        self.arms(&labels, depth);
    }

    fn invoke(&mut self, depth: usize) {
        let (argument, [normal, pad]) = (self.expression(64, 1), ["normal", "pad"].map(|it| self.fresh(it)));
        let callee = match self.index.checked_sub(1).filter(|_| self.rng.bool()) {
            Some(callee) => format!("i64 @f{callee}(ptr %p, i64 {argument}, i64 %x)"),
            None => format!("void @observe(i64 {argument})"),
        };
        let result = if callee.starts_with("void") { String::new() } else { self.fresh("%t") + " = " };
        self.emit(&format!("{result}invoke {callee} to label %{normal} unwind label %{pad}"));
        self.begin(&pad);
        let exception = self.value("landingpad { ptr, i32 } cleanup");
        match self.rng.bool() {
            true => self.emit(&format!("resume {{ ptr, i32 }} {exception}")),
            false => {
                self.statements(depth);
                self.emit(&format!("br label %{normal}"));
            }
        }
        self.begin(&normal);
    }

    fn dead_code(&mut self, depth: usize) {
        let [dead, alive] = ["dead", "alive"].map(|it| self.fresh(it));
        self.emit(&format!("br label %{alive}"));
        self.begin(&dead);
        self.statements(depth);
        self.fall_into(&alive);
    }
}
