//! Objects and addresses: an array that may escape, two records that are accessed in overlapping parts and copied, a
//! pointer variable, and locals with lifetimes.

use super::{Function, VARIABLES};

const RECORDS: [&str; 2] = ["%left", "%right"];
const RECORD_BYTES: u32 = 24;

impl Function {
    pub(super) fn declare_objects(&mut self) {
        self.declare("array", "[4 x i64]", 256);
        self.emit("call void @llvm.memset.p0.i64(ptr %array, i8 1, i64 32, i1 false)");
        self.declare("left", "%record", 8 * RECORD_BYTES);
        self.emit("store %record zeroinitializer, ptr %left");
        self.declare("right", "%record", 8 * RECORD_BYTES);
        self.emit(&format!("call void @llvm.memcpy.p0.p0.i64(ptr %right, ptr @fixed, i64 {RECORD_BYTES}, i1 false)"));
        self.declare("cursor", "ptr", 64);
        self.emit("store ptr %p, ptr %cursor");
    }

    /// Somewhere with room for eight bytes.
    pub(super) fn address(&mut self) -> String {
        let (base, last) = self.pick(&[("%p", 7), ("@table", 15), ("%array", 3), ("@total", 0)]);
        match self.rng.usize(..8) {
            0 | 1 => self.value("load ptr, ptr %cursor"),
            _ => self.element(base, last),
        }
    }

    pub(super) fn element(&mut self, base: &str, last: u32) -> String {
        let variable = self.rng.usize(..VARIABLES);
        let index = match self.rng.usize(..4) {
            0 | 1 => self.rng.u32(..=last).to_string(),
            // The caller's buffer is large enough for a small counter.
            2 if base == "%p" => self.read(variable, 64),
            _ => {
                let value = self.read(variable, 64);
                self.value(&format!("and i64 {value}, {last}"))
            }
        };
        let (flags, ty) = (self.pick(&["inbounds", "inbounds", "inbounds nuw", ""]), self.pick(&["i64", "i64", "i32"]));
        self.value(&format!("getelementptr {flags} {ty}, ptr {base}, i64 {index}"))
    }

    /// A place in a record with room for `width` bits, which is mostly a multiple of their size.
    pub(super) fn field(&mut self, width: u32) -> String {
        let size = width / 8;
        let offset = self.rng.u32(..=RECORD_BYTES - size);
        let offset = if self.rng.usize(..6) == 0 { offset } else { offset - offset % size };
        let record = match self.rng.usize(..16) {
            0 => {
                let condition = self.condition();
                self.value(&format!("select i1 {condition}, ptr %left, ptr %right"))
            }
            _ => self.pick(&RECORDS).to_owned(),
        };
        self.value(&format!("getelementptr inbounds i8, ptr {record}, i64 {offset}"))
    }

    pub(super) fn change_objects(&mut self, width: u32) {
        let bytes = self.pick(&[2, 4, 8, 8, 12, 16, RECORD_BYTES]);
        let instruction = match self.rng.usize(..12) {
            0..=2 => format!("store i{width} {}, ptr {}, align 1", self.expression(width, 1), self.field(width)),
            3 => {
                let (to, byte) = (self.bytes(bytes), self.expression(8, 0));
                format!("call void @llvm.memset.p0.i64(ptr {to}, i8 {byte}, i64 {bytes}, i1 false)")
            }
            4 | 5 => {
                let (to, from) = (self.bytes(bytes), self.bytes(bytes));
                format!("call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {bytes}, i1 false)")
            }
            6 => {
                let (to, from) = (self.pick(&["%left", "%array"]), self.pick(&["%right", "@table", "@fixed"]));
                format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 {bytes}, i1 false)")
            }
            7 => {
                let (from, to, part) = (self.pick(&RECORDS), self.pick(&RECORDS), self.expression(32, 0));
                let (whole, path) = (self.value(&format!("load %record, ptr {from}")), self.pick(&["0", "4, 1"]));
                let changed = self.value(&format!("insertvalue %record {whole}, i32 {part}, {path}"));
                format!("store %record {changed}, ptr {to}")
            }
            8 => {
                let old = self.value("load ptr, ptr %cursor");
                format!(
                    "store ptr {}, ptr %cursor",
                    self.value(&format!("getelementptr inbounds i8, ptr {old}, i64 4"))
                )
            }
            9 => format!("store ptr {}, ptr %cursor", self.field(64)),
            _ => format!("store ptr {}, ptr %cursor", self.address()),
        };
        self.emit(&instruction);
    }

    /// Somewhere with room for `count` bytes.
    fn bytes(&mut self, count: u32) -> String {
        match self.rng.usize(..4) {
            0 => self.pick(&["%p", "@table", "%array"]).to_owned(),
            _ => self.field(8 * count),
        }
    }

    /// Keeps a value over some statements in a local of their own, which may live only so long.
    /// They jump to no label outside it.
    pub(super) fn scoped_local(&mut self, variable: usize, depth: usize) {
        let (local, width, outer) = (self.fresh("%local"), self.widths[variable], std::mem::take(&mut self.labels));
        self.prepend(&format!("  {local} = alloca i64\n"));
        let is_marked = self.rng.bool();
        if is_marked {
            self.emit(&format!("call void @llvm.lifetime.start.p0(ptr {local})"));
        }
        self.describe(&local[1..], 64);
        let first = self.expression(64, 1);
        self.emit(&format!("store i64 {first}, ptr {local}"));
        if self.rng.bool() {
            self.emit(&format!("call void @touch(ptr {local})"));
        }
        self.statements(depth);
        let last = self.value(&format!("load i{width}, ptr {local}"));
        self.emit(&format!("store i{width} {last}, ptr %v{variable}"));
        if is_marked {
            self.emit(&format!("call void @llvm.lifetime.end.p0(ptr {local})"));
        }
        self.labels = outer;
    }
}
