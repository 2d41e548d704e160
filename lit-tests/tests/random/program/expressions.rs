//! Integers, floats and conditions. Each method writes the instructions and returns the operand that has the result.

use super::{Function, VARIABLES, WIDTHS};

const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const REAL_PREDICATES: [&str; 8] = ["oeq", "une", "olt", "ole", "ugt", "uge", "one", "uno"];

impl Function {
    pub(super) fn resize(&mut self, value: &str, from: u32, to: u32) -> String {
        let cast = if from > to { "trunc" } else { self.pick(&["sext", "sext", "zext"]) };
        if from == to { value.to_owned() } else { self.value(&format!("{cast} i{from} {value} to i{to}")) }
    }

    pub(super) fn read(&mut self, variable: usize, width: u32) -> String {
        let own = self.widths[variable];
        let value = self.value(&format!("load i{own}, ptr %v{variable}"));
        self.resize(&value, own, width)
    }

    fn constant(&mut self, width: u32) -> String {
        let top = (1u64 << (width - 1)) as i128;
        self.pick(&[0, 1, 1, 2, 3, 4, 7, 8, 100, -1, -2, top - 1, -top]).to_string()
    }

    pub(super) fn expression(&mut self, width: u32, depth: usize) -> String {
        let variable = self.rng.usize(..VARIABLES);
        match self.rng.usize(..if depth == 0 { 4 } else { 21 }) {
            0 => self.constant(width),
            1..=3 => self.read(variable, width),
            4 => {
                let address = self.address();
                self.value(&format!("load i{width}, ptr {address}, align 1"))
            }
            5 => {
                let (condition, first, second) =
                    (self.condition(), self.expression(width, 0), self.expression(width, depth - 1));
                self.value(&format!("select i1 {condition}, i{width} {first}, i{width} {second}"))
            }
            6 => {
                let other = self.pick(&WIDTHS);
                let value = self.expression(other, depth - 1);
                self.resize(&value, other, width)
            }
            7 | 8 => {
                let op = self.pick(&["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"]);
                let (left, right) = (self.expression(width, depth - 1), self.rng.u32(1..8));
                self.value(&format!("{op} i{width} {left}, {right}"))
            }
            9 | 10 => {
                let address = self.field(width);
                self.value(&format!("load i{width}, ptr {address}, align 1"))
            }
            11 | 12 => self.intrinsic(width, depth),
            13 => self.rare_expression(width, depth),
            14 => {
                let condition = self.condition();
                self.resize(&condition, 1, width)
            }
            _ => {
                let op = match self.rng.usize(..8) {
                    0 => self.pick(&["add nsw", "add nuw", "sub nsw", "mul nsw", "or disjoint", "sub nuw", "mul nuw"]),
                    _ => self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]),
                };
                let (left, right) = (self.expression(width, depth - 1), self.expression(width, depth - 1));
                self.value(&format!("{op} i{width} {left}, {right}"))
            }
        }
    }

    fn intrinsic(&mut self, width: u32, depth: usize) -> String {
        let [x, y] = [depth - 1, 0].map(|depth| format!("i{width} {}", self.expression(width, depth)));
        let (name, arguments) = match self.rng.usize(..8) {
            0 => (self.pick(&["abs", "ctlz", "cttz"]), format!("{x}, i1 false")),
            1 => (self.pick(&["ctpop", "bitreverse", if width > 8 { "bswap" } else { "ctpop" }]), x),
            2 => (self.pick(&["fshl", "fshr"]), format!("{x}, {y}, i{width} {}", self.expression(width, 0))),
            3 => (self.pick(&["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]), format!("{x}, {y}")),
            4 => {
                let (name, pair) =
                    (self.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]), format!("{{ i{width}, i1 }}"));
                let both = self.value(&format!("call {pair} @llvm.{name}.with.overflow.i{width}({x}, {y})"));
                let (index, own) = self.pick(&[(0, width), (1, 1)]);
                let part = self.value(&format!("extractvalue {pair} {both}, {index}"));
                return self.resize(&part, own, width);
            }
            _ => (self.pick(&["smin", "smax", "umin", "umax"]), format!("{x}, {y}")),
        };
        self.value(&format!("call i{width} @llvm.{name}.i{width}({arguments})"))
    }

    fn rare_expression(&mut self, width: u32, depth: usize) -> String {
        let (x, y) = (self.expression(width, depth - 1), self.expression(width, 0));
        match self.rng.usize(..4) {
            0 => {
                let real = self.real(depth - 1);
                self.value(&format!("call i{width} @llvm.fptosi.sat.i{width}.f64(double {real})"))
            }
            1 => {
                let (op, amount) =
                    (self.pick(&["shl", "lshr", "ashr"]), self.value(&format!("and i{width} {y}, {}", width - 1)));
                self.value(&format!("{op} i{width} {x}, {amount}"))
            }
            2 => {
                let (op, divisor) =
                    (self.pick(&["udiv", "urem", "sdiv", "srem"]), self.value(&format!("or i{width} {y}, 1")));
                self.value(&format!("{op} i{width} {x}, {divisor}"))
            }
            _ => {
                let (vector, lane) = (format!("<2 x i{}>", width / 2), self.rng.usize(..2));
                let [x, y] = [x, y].map(|whole| self.value(&format!("bitcast i{width} {whole} to {vector}")));
                let mixed =
                    self.value(&format!("shufflevector {vector} {x}, {vector} {y}, <2 x i32> <i32 {lane}, i32 2>"));
                let sum = self.value(&format!("add {vector} {mixed}, {x}"));
                self.value(&format!("bitcast {vector} {sum} to i{width}"))
            }
        }
    }

    /// A `double`. Its bits are never looked at, since a NaN's are not fixed.
    pub(super) fn real(&mut self, depth: usize) -> String {
        match self.rng.usize(..if depth == 0 { 3 } else { 7 }) {
            0 => self.pick(&["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0"]).to_owned(),
            1 => self.value("load double, ptr %real"),
            2 => {
                let (cast, width) = (self.pick(&["sitofp", "uitofp"]), self.pick(&WIDTHS));
                let whole = self.expression(width, 0);
                self.value(&format!("{cast} i{width} {whole} to double"))
            }
            3 => {
                let x = self.real(depth - 1);
                let forms = [format!("fneg double {x}"), format!("call double @llvm.fabs.f64(double {x})")];
                let form = self.pick(&forms.each_ref());
                self.value(form)
            }
            _ => {
                let (op, x, y) =
                    (self.pick(&["fadd", "fsub", "fmul", "fdiv"]), self.real(depth - 1), self.real(depth - 1));
                self.value(&format!("{op} double {x}, {y}"))
            }
        }
    }

    pub(super) fn condition(&mut self) -> String {
        let (width, predicate) = (self.pick(&WIDTHS), self.pick(&PREDICATES));
        let instruction = match self.rng.usize(..12) {
            0 => format!("fcmp {} double {}, {}", self.pick(&REAL_PREDICATES), self.real(1), self.real(0)),
            1 => {
                let [x, y] = [(); 2].map(|()| self.element("%p", 7));
                format!("icmp {} ptr {x}, {y}", self.pick(&["eq", "ne", "ult", "uge"]))
            }
            2 | 3 => {
                // Two tests of one value, as in a check of a range.
                let x = self.expression(width, 0);
                let [first, second] = [predicate, self.pick(&PREDICATES)].map(|predicate| {
                    let bound = self.expression(width, 0);
                    self.value(&format!("icmp {predicate} i{width} {x}, {bound}"))
                });
                match self.rng.usize(..3) {
                    0 => format!("select i1 {first}, i1 {second}, i1 false"),
                    1 => format!("select i1 {first}, i1 true, i1 {second}"),
                    _ => format!("{} i1 {first}, {second}", self.pick(&["and", "or", "xor"])),
                }
            }
            _ => format!("icmp {predicate} i{width} {}, {}", self.expression(width, 1), self.expression(width, 0)),
        };
        self.value(&instruction)
    }
}
