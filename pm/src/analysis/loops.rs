//! Natural loops. A cycle that can be entered at two blocks is not one.
//!
//! All blocks stand in one array, in a reverse postorder in which each loop is contiguous. So a loop's blocks are a
//! slice of it, membership is a range test, and the order is canonical.

use std::ops::Range;

use cranelift_entity::EntityRef;
use mini_ir::{Block, Code, Labels, Value, sole};

use super::{Analyses, Analysis, AnalysisInfo, DomTree, Subject};

crate::register!(AnalysisInfo::of::<LoopInfo>());

const NONE: u32 = u32::MAX;

#[derive(Clone, PartialEq)]
struct LoopData {
    blocks: Range<u32>,
    parent: u32,
    depth: u32,
}

#[derive(Default)]
pub struct LoopInfo {
    /// The blocks that are in loops.
    order: Vec<Block>,
    /// In reverse postorder of their headers.
    loops: Vec<LoopData>,
    /// For each block, its innermost loop and its place in `order`.
    places: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    info: &'a LoopInfo,
    index: u32,
}

impl LoopInfo {
    /// Every loop, each before those inside it.
    pub fn loops(&self) -> impl DoubleEndedIterator<Item = Loop<'_>> {
        (0..self.loops.len() as u32).map(|index| Loop { info: self, index })
    }

    #[inline]
    fn place(&self, block: Block) -> (u32, u32) {
        self.places.get(block.index()).copied().unwrap_or((NONE, NONE))
    }

    #[inline]
    fn at(&self, index: u32) -> Option<Loop<'_>> {
        (index != NONE).then_some(Loop { info: self, index })
    }

    /// The innermost loop that contains `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<Loop<'_>> {
        self.at(self.place(block).0)
    }

    pub fn loop_with_header(&self, block: Block) -> Option<Loop<'_>> {
        self.loop_of(block).filter(|found| found.header() == block)
    }

    /// Finds each block's innermost loop and each loop's parent, by walking backwards from the back edges.
    fn discover(&mut self, code: &Code, dominators: &DomTree, headers: &[Block]) {
        let mut outermost: Vec<u32> = (0..headers.len() as u32).collect();
        let mut pending = Vec::new();
        for (index, &header) in headers.iter().enumerate().rev() {
            self.places[header.index()].0 = index as u32;
            pending.extend(code.predecessors(header));
            while let Some(block) = pending.pop() {
                let mut inner = self.places[block.index()].0;
                if !dominators.dominates(header, block) {
                    continue;
                } else if inner == NONE {
                    self.places[block.index()].0 = index as u32;
                    pending.extend(code.predecessors(block));
                    continue;
                }
                while outermost[inner as usize] != inner {
                    inner = std::mem::replace(&mut outermost[inner as usize], index as u32);
                }
                if inner != index as u32 {
                    (outermost[inner as usize], self.loops[inner as usize].parent) = (index as u32, index as u32);
                    pending.extend(code.predecessors(headers[inner as usize]));
                }
            }
        }
    }

    fn lay_out(&mut self, dominators: &DomTree, headers: &[Block]) {
        let mut sizes = vec![0; headers.len()];
        self.places.iter().filter(|place| place.0 != NONE).for_each(|place| sizes[place.0 as usize] += 1);
        for (index, data) in self.loops.iter().enumerate().rev().filter(|(_, data)| data.parent != NONE) {
            sizes[data.parent as usize] += sizes[index];
        }
        // A loop's range grows as its blocks arrive; an inner loop takes its whole stretch at its header.
        for &block in dominators.reverse_postorder() {
            let index = self.places[block.index()].0 as usize;
            if headers.get(index) == Some(&block) {
                let parent = self.loops[index].parent;
                let (start, depth) = match self.loops.get_mut(parent as usize) {
                    Some(outer) => (outer.blocks.end, outer.depth + 1),
                    None => (self.order.len() as u32, 1),
                };
                match self.loops.get_mut(parent as usize) {
                    Some(outer) => outer.blocks.end += sizes[index],
                    None => self.order.resize((start + sizes[index]) as usize, block),
                }
                self.loops[index] = LoopData { blocks: start..start, parent, depth };
            }
            if let Some(data) = self.loops.get_mut(index) {
                (self.order[data.blocks.end as usize], self.places[block.index()].1) = (block, data.blocks.end);
                data.blocks.end += 1;
            }
        }
    }
}

impl Analysis for LoopInfo {
    const NAME: &'static str = "loops";
    const DESCRIPTION: &'static str = "natural loops and their nesting";
    const FOLLOWS_CFG: bool = true;

    fn compute(subject: Subject, analyses: &mut Analyses) -> Self {
        let (code, dominators) = (subject.code, analyses.get::<DomTree>(subject));
        let is_header = |&block: &Block| code.predecessors(block).any(|latch| dominators.dominates(block, latch));
        let headers: Vec<Block> = dominators.reverse_postorder().iter().copied().filter(is_header).collect();
        let mut info = Self::default();
        if !headers.is_empty() {
            info.loops = vec![LoopData { blocks: 0..0, parent: NONE, depth: 0 }; headers.len()];
            info.places = vec![(NONE, NONE); code.block_bound()];
            info.discover(code, &dominators, &headers);
            info.lay_out(&dominators, &headers);
        }
        info
    }

    fn agrees_with(&self, fresh: &Self, _: Subject) -> bool {
        self.order == fresh.order && self.loops == fresh.loops
    }

    fn describe(&self, subject: Subject) -> String {
        let (code, labels) = (subject.code, Labels::new(subject.code));
        let describe = |current: Loop| {
            let role = |&block: &Block| {
                let is_latch = code.successors(block).any(|next| next == current.header());
                let is_exiting = code.successors(block).any(|next| !current.contains(next));
                let roles = [(block == current.header(), "<header>"), (is_latch, "<latch>"), (is_exiting, "<exiting>")];
                labels.block(block) + &roles.iter().filter(|role| role.0).map(|role| role.1).collect::<String>()
            };
            let blocks: Vec<String> = current.blocks().iter().map(role).collect();
            format!(
                "{}Loop at depth {} containing: {}\n",
                "    ".repeat(current.depth() as usize - 1),
                current.depth(),
                blocks.join(",")
            )
        };
        let mut loops: Vec<Loop> = self.loops().collect();
        loops.sort_by_key(|current| current.data().blocks.start);
        loops.into_iter().map(describe).collect()
    }
}

impl PartialEq for Loop<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.header() == other.header()
    }
}

impl<'a> Loop<'a> {
    #[inline]
    fn data(self) -> &'a LoopData {
        &self.info.loops[self.index as usize]
    }

    pub fn info(self) -> &'a LoopInfo {
        self.info
    }

    /// Those of inner loops too. The header comes first and, back edges aside, each block follows its predecessors.
    #[inline]
    pub fn blocks(self) -> &'a [Block] {
        &self.info.order[self.data().blocks.start as usize..self.data().blocks.end as usize]
    }

    /// The blocks that are in no inner loop.
    pub fn own_blocks(self) -> impl DoubleEndedIterator<Item = Block> + 'a {
        self.blocks().iter().copied().filter(move |&block| self.info.place(block).0 == self.index)
    }

    #[inline]
    pub fn header(self) -> Block {
        self.blocks()[0]
    }

    pub fn parent(self) -> Option<Self> {
        self.info.at(self.data().parent)
    }

    /// One for a loop that is in no other.
    pub fn depth(self) -> u32 {
        self.data().depth
    }

    #[inline]
    pub fn contains(self, block: Block) -> bool {
        self.data().blocks.contains(&self.info.place(block).1)
    }

    /// Whether `value` is computed inside the loop.
    #[inline]
    pub fn defines(self, code: &Code, value: Value) -> bool {
        code.defining_block(value).is_some_and(|block| self.contains(block))
    }

    /// The only block outside that leads to the header, if it leads nowhere else.
    pub fn preheader(self, code: &Code) -> Option<Block> {
        let entering = sole(code.predecessors(self.header()).filter(|&block| !self.contains(block)))?;
        (code.op(code.terminator(entering)) == mini_ir::Op::Br && code.successors(entering).count() == 1)
            .then_some(entering)
    }

    /// The only block inside that leads to the header.
    pub fn latch(self, code: &Code) -> Option<Block> {
        sole(code.predecessors(self.header()).filter(|&block| self.contains(block)))
    }

    /// Whether the `!llvm.loop` of every back edge has this property.
    pub fn has_property(self, Subject { context, code, .. }: Subject, name: &str) -> bool {
        code.predecessors(self.header()).filter(|&block| self.contains(block)).all(|latch| {
            let properties = code.attachments(code.terminator(latch)).get("llvm.loop");
            properties.is_some_and(|properties| context.metadata.loop_has_property(properties, name))
        })
    }

    /// Each edge that leaves the loop.
    pub fn exit_edges(self, code: &'a Code) -> impl Iterator<Item = (Block, Block)> + 'a {
        self.blocks().iter().flat_map(move |&from| {
            code.successors(from).filter(move |&to| !self.contains(to)).map(move |to| (from, to))
        })
    }

    /// The blocks outside that the loop leads to, each once.
    pub fn exits(self, code: &Code) -> Vec<Block> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.exit_edges(code).map(|(_, to)| to).filter(|&exit| seen.insert(exit)).collect()
    }

    /// Whether only this loop leads to `exit`.
    pub fn is_dedicated_exit(self, code: &Code, exit: Block) -> bool {
        code.predecessors(exit).all(|block| self.contains(block))
    }
}
