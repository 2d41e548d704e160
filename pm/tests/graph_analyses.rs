//! The fast dominator, post-dominator and loop algorithms against their definitions, on seeded random graphs.

use mini_ir::{Block, Code};
use mini_pm::analysis::{Analyses, DomTree, LoopInfo, PostDomTree, Subject};

fn random_function(seed: u64) -> String {
    let mut state = seed;
    let mut below = |limit: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % limit
    };
    let count = 2 + below(14);
    let block = |index: u64| match below(6) {
        0 if index > 0 => format!("b{index}: ret void\n"),
        0 | 1 => format!("b{index}: br label %b{}\n", 1 + below(count - 1)),
        _ => format!("b{index}: br i1 %c, label %b{}, label %b{}\n", (index + 1).min(count - 1), 1 + below(count - 1)),
    };
    format!("define void @f(i1 %c) {{\n{}}}", (0..count).map(block).collect::<String>())
}

/// The blocks that `start` reaches without entering `avoided`.
fn reached(code: &Code, start: Block, avoided: Option<Block>) -> Vec<Block> {
    let (mut found, mut pending) = (Vec::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !found.contains(&block) {
            found.push(block);
            pending.extend(code.successors(block));
        }
    }
    found
}

#[test]
fn analyses_match_their_definitions() {
    for seed in 0..500 {
        let text = random_function(seed);
        let module = mini_ir::read(text.as_bytes()).unwrap();
        let (subject, mut analyses) = (Subject::of(&module.context, &module.functions[0]), Analyses::default());
        let (dominators, post_dominators, loops) =
            (analyses.get::<DomTree>(subject), analyses.get::<PostDomTree>(subject), analyses.get::<LoopInfo>(subject));
        let (code, blocks) = (subject.code, reached(subject.code, subject.code.entry(), None));
        let returns = |from: Block, avoided: Option<Block>| {
            reached(code, from, avoided).iter().any(|&block| code.successors(block).count() == 0)
        };
        let always_ends = blocks.iter().all(|&block| returns(block, None));

        for (&upper, &lower) in blocks.iter().flat_map(|upper| blocks.iter().map(move |lower| (upper, lower))) {
            let dominates = |upper: Block, lower: Block| !reached(code, code.entry(), Some(upper)).contains(&lower);
            assert_eq!(dominators.dominates(upper, lower), dominates(upper, lower), "{text}");

            let post_dominates =
                std::iter::successors(Some(lower), |&block| post_dominators.parent(block)).any(|block| block == upper);
            assert!(!always_ends || post_dominates != returns(lower, Some(upper)), "{text}");

            let mut latches =
                code.predecessors(upper).filter(|latch| blocks.contains(latch) && dominates(upper, *latch));
            let is_inside = dominates(upper, lower)
                && latches.any(|latch| lower == upper || reached(code, lower, Some(upper)).contains(&latch));
            assert_eq!(loops.loop_with_header(upper).is_some_and(|found| found.contains(lower)), is_inside, "{text}");
        }
    }
}
