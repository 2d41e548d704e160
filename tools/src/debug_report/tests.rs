//! The sparse solver against a slow twin that walks every path, on random graphs.

use std::collections::{BTreeMap, BTreeSet};

use super::measure::Measurement;

/// The two halves of a variable, each a constant or unavailable.
type Halves = [Option<usize>; 2];

const PREAMBLE: &str = r#"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!4})
!4 = !DILocalVariable(name: "pair", scope: !3, type: !DIBasicType(name: "pair", size: 64))
!5 = !DILocation(line: 1, scope: !3)
define void @f(i1 %c) !dbg !3 {
"#;

/// Some records, and a branch on a line that other blocks may share.
struct Block {
    records: Vec<(usize, Option<usize>)>,
    line: usize,
    successors: [usize; 2],
}

fn random_blocks(seed: u64) -> Vec<Block> {
    let mut state = seed;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let count = 2 + below(9);
    let block = |index: usize| {
        let mut records = if index == 0 && below(4) > 0 { vec![(0, Some(0)), (1, Some(0))] } else { Vec::new() };
        records.extend((0..below(3)).map(|_| (below(2), [Some(0), Some(0), Some(1), None][below(4)])));
        Block { records, line: 1 + below(count), successors: [(); 2].map(|()| 1 + below(count - 1)) }
    };
    (0..count).map(block).collect()
}

fn text_of(blocks: &[Block]) -> String {
    let mut text = PREAMBLE.to_owned();
    for (index, Block { records, line, successors: [first, second] }) in blocks.iter().enumerate() {
        text += &format!("b{index}:\n");
        for (half, value) in records {
            let (value, offset) = (value.map_or("poison".into(), |value| value.to_string()), half * 32);
            text += &format!("#dbg_value(i32 {value}, !4, !DIExpression(DW_OP_LLVM_fragment, {offset}, 32), !5)\n");
        }
        text += &format!("br i1 %c, label %b{first}, label %b{second}, !dbg !DILocation(line: {line}, scope: !3)\n");
    }
    text + "}\n"
}

/// How many readings are available, and how many there are.
fn walk_every_path(blocks: &[Block]) -> (f64, usize) {
    let mut at_branches: BTreeMap<usize, BTreeSet<Halves>> = BTreeMap::new();
    let mut pending = vec![(0, [None; 2])];
    while let Some((index, mut halves)) = pending.pop() {
        blocks[index].records.iter().for_each(|&(half, value)| halves[half] = value);
        if at_branches.entry(index).or_default().insert(halves) {
            pending.extend(blocks[index].successors.map(|next| (next, halves)));
        }
    }
    let mut lines = BTreeMap::new();
    for (index, states) in at_branches {
        let is_agreed = |&half: &usize| mini_ir::sole(states.iter().map(|halves| halves[half])).flatten().is_some();
        let worst = lines.entry(blocks[index].line).or_insert(2);
        *worst = (0..2).filter(is_agreed).count().min(*worst);
    }
    (lines.values().sum::<usize>() as f64 / 2.0, lines.len())
}

#[test]
fn a_location_counts_exactly_where_all_paths_agree() {
    for seed in 0..2000 {
        let blocks = random_blocks(seed);
        let text = text_of(&blocks);
        let module = mini_ir::read(text.as_bytes()).unwrap_or_else(|error| panic!("{}\n{text}", error.message));
        let tally = Measurement::new(&module.context, &module.functions[0], &Measurement::default(), |_| true).tally();
        assert_eq!((tally.available, tally.total), walk_every_path(&blocks), "{text}");
    }
}
