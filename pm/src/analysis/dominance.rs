//! Dominators, post-dominators and dominance frontiers as cached analyses.

use mini_ir::{Block, Labels};

use super::{Analyses, Analysis, AnalysisInfo, DomTree, Frontiers, PostDomTree, Subject};

crate::register!(AnalysisInfo::of::<DomTree>());
crate::register!(AnalysisInfo::of::<PostDomTree>());
crate::register!(AnalysisInfo::of::<Frontiers>());

impl Analysis for DomTree {
    const NAME: &'static str = "domtree";
    const DESCRIPTION: &'static str = "dominators, and the blocks in reverse postorder";
    const FOLLOWS_CFG: bool = true;

    fn compute(subject: Subject, _: &mut Analyses) -> Self {
        Self::new(subject.code)
    }

    fn agrees_with(&self, fresh: &Self, _: Subject) -> bool {
        self == fresh
    }

    fn describe(&self, subject: Subject) -> String {
        let labels = Labels::new(subject.code);
        let line = |&block: &Block| match self.parent(block) {
            Some(parent) => format!("{}: dominated by {}\n", labels.block(block), labels.block(parent)),
            None => format!("{}: entry\n", labels.block(block)),
        };
        self.reverse_postorder().iter().map(line).collect()
    }
}

impl Analysis for PostDomTree {
    const NAME: &'static str = "postdomtree";
    const DESCRIPTION: &'static str = "post-dominators";
    const FOLLOWS_CFG: bool = true;

    fn compute(subject: Subject, analyses: &mut Analyses) -> Self {
        Self::new(subject.code, &analyses.get(subject))
    }

    fn agrees_with(&self, fresh: &Self, _: Subject) -> bool {
        self == fresh
    }

    fn describe(&self, subject: Subject) -> String {
        let labels = Labels::new(subject.code);
        let parent = |block: Block| self.parent(block).map_or("the exit".into(), |parent| labels.block(parent));
        subject
            .code
            .blocks()
            .map(|block| format!("{}: post-dominated by {}\n", labels.block(block), parent(block)))
            .collect()
    }
}

impl Analysis for Frontiers {
    const NAME: &'static str = "domfrontier";
    const DESCRIPTION: &'static str = "the joins where each block's dominance ends";
    const FOLLOWS_CFG: bool = true;

    fn compute(subject: Subject, analyses: &mut Analyses) -> Self {
        Self::new(subject.code, &analyses.get(subject))
    }

    fn agrees_with(&self, fresh: &Self, subject: Subject) -> bool {
        subject.code.blocks().all(|block| self.of(block).eq(fresh.of(block)))
    }

    fn describe(&self, subject: Subject) -> String {
        let labels = Labels::new(subject.code);
        let joins = |block: Block| self.of(block).map(|join| labels.block(join)).collect::<Vec<_>>().join(", ");
        subject.code.blocks().map(|block| format!("{}: [{}]\n", labels.block(block), joins(block))).collect()
    }
}
