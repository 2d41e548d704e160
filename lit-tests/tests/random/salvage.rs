//! Modules in which a chain of dead integer operations, at every width, gives a variable its values.

use std::fmt::Write;

use fastrand::Rng;

const BINARY: [&str; 13] =
    ["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"];
const COMPARISONS: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

pub fn module(width: u32, seed: u64) -> String {
    let (mut rng, mut body) = (Rng::with_seed(seed), String::new());
    let mut values = vec!["%x".to_owned(), "%y".to_owned()];
    for (step, op) in BINARY.into_iter().chain(["select", "cast"]).enumerate() {
        let constant = rng.u32(..width).max(1).to_string();
        let left = rng.choice(&values).unwrap().clone();
        // Shifts and divisions by just anything would mostly be undefined.
        let right = if (6..13).contains(&step) || rng.bool() { constant } else { rng.choice(&values).unwrap().clone() };
        let (comparison, narrow) = (rng.choice(COMPARISONS).unwrap(), rng.u32(1..width));
        let extension = rng.choice(["sext", "zext"]).unwrap();
        _ = match op {
            "select" => writeln!(
                body,
                "%c = icmp {comparison} i{width} {left}, {right}\n%v{step} = select i1 %c, i{width} %x, i{width} {right}"
            ),
            "cast" => writeln!(
                body,
                "%n = trunc i{width} {left} to i{narrow}\n%v{step} = {extension} i{narrow} %n to i{width}"
            ),
            _ => writeln!(body, "%v{step} = {op} i{width} {left}, {right}"),
        };
        _ = writeln!(body, "#dbg_value(i{width} %v{step}, !7, !DIExpression(), !6)\nbr label %b{step}\nb{step}:");
        _ = writeln!(body, "call void @use(i{width} %x, i{width} %y), !dbg !6");
        values.push(format!("%v{step}"));
    }
    let tail = include_str!("../../suite/Inputs/debug-tail.ll").replace("size: 32", &format!("size: {width}"));
    format!(
        "declare void @use(i{width}, i{width})\ndefine void @f(i{width} %x, i{width} %y) !dbg !3 {{\n{body}ret void\n}}\n{tail}"
    )
}
