//! What a debugger would show at each call, return and volatile access.
//!
//! A record captures its operands when it runs, and is stamped with the time. At a stop, the latest records of each
//! variable in scope are evaluated, and memory is read then.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::debug::{DebugInfo, Fragment, RecordId, RecordKind, Variable};
use crate::intern::hash_of;
use crate::interpret::compile::Compiler;
use crate::interpret::machine::Machine;
use crate::interpret::shape;
use crate::interpret::step::{Rare, Register, Step, Typed};
use crate::interpret::word::Word;
use crate::metadata::Md;
use crate::metadata::schema::Key;
use crate::{GlobalId, Ident, Inst};

/// Only this much of a large variable is compared.
const MAX_BITS: u64 = 512;

/// Each word of a variable, with the mask of its available bits.
type Shown = SmallVec<(Word, u64), 2>;

/// One moment at which variables were read.
#[derive(Clone, Debug)]
pub struct Stop {
    /// The same in any version of the module that still stops here, for the same callers, be they inlined or not.
    pub key: u64,
    /// The index of the stop at which the function was called.
    pub within: Option<usize>,
    pub is_return: bool,
    pub place: (GlobalId, Inst),
    /// Of the variables that are at least partly available.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub struct Reading {
    /// The same for this variable in any version of the module, at stops that have the same key.
    pub key: u64,
    pub variable: Md,
    pub words: Shown,
    /// The latest record that contributed.
    pub record: RecordId,
}

/// A call in progress.
#[derive(Clone, Copy, Default)]
pub(super) struct CallPath {
    stop: Option<usize>,
    /// Of its source position and those of all calls around it.
    hash: u64,
}

/// An instruction at which the debugger stops.
struct Breakpoint {
    location: Md,
    is_return: bool,
    /// Tells a call from one that was inlined at it without debug info, and so has its location.
    callee: Option<Ident>,
}

struct Capture {
    record: RecordId,
    /// `None` if the record gives no value that the interpreter can follow.
    operands: Option<SmallVec<Typed, 2>>,
}

struct Watched {
    variable: Variable,
    key: u64,
    width: Option<u64>,
    /// Each fragment that has records, and where the latest of them leaves its [`Step::Stamp`].
    parts: SmallVec<(Option<Fragment>, Register), 1>,
}

#[derive(Default)]
pub(in crate::interpret) struct DebugPlan {
    variables: Vec<Watched>,
    places: FxHashMap<Variable, usize>,
    stamps: FxHashMap<(usize, Option<Fragment>), Register>,
    captures: Vec<Capture>,
    /// The variables of each scope, by their places.
    scopes: FxHashMap<(Md, Option<Md>), Vec<usize>>,
    stops: Vec<Breakpoint>,
}

impl Compiler<'_> {
    pub(in crate::interpret) fn capture(&mut self, id: RecordId) {
        let (metadata, record) = (&self.program.module.context.metadata, &self.function.debug[id]);
        let Some(scope) =
            metadata.field(record.subject, Key::Scope).as_node().filter(|_| record.kind != RecordKind::Label)
        else {
            return;
        };
        // Whether an assignment's value or its memory counts is decided later, by the back end.
        let is_followed = record.kind != RecordKind::Assign && !record.is_unavailable();
        let mut save = |&operand: &crate::Value| {
            let (from, ty) = (self.register(operand).ok()?, self.function.code.type_of(operand));
            let to = if operand.as_inst().is_some() { self.temporary(self.word_count(ty)) } else { from };
            self.copy(to, from, self.word_count(ty));
            Some((to, ty))
        };
        let operands = is_followed.then(|| record.operands.iter().map(&mut save).collect()).flatten();
        let part = (self.watch_variable(record.variable(metadata), scope), record.expression.fragment());
        let stamp = self.routine.debug.stamps.get(&part).copied().unwrap_or_else(|| {
            let stamp = self.temporary(2);
            self.routine.debug.stamps.insert(part, stamp);
            self.routine.debug.variables[part.0].parts.push((part.1, stamp));
            stamp
        });
        self.emit(Step::Stamp(stamp, self.routine.debug.captures.len() as u32));
        self.routine.debug.captures.push(Capture { record: id, operands });
    }

    /// The variable's place in the plan.
    fn watch_variable(&mut self, variable: Variable, scope: Md) -> usize {
        let metadata = &self.program.module.context.metadata;
        let DebugPlan { variables, places, scopes, .. } = &mut self.routine.debug;
        *places.entry(variable).or_insert_with(|| {
            let depth = std::iter::successors(Some(scope), |&inner| {
                metadata.field(inner, Key::Scope).as_node().filter(|_| metadata.subprogram(inner) != Some(inner))
            })
            .count();
            let fields = [Key::Name, Key::Line, Key::Arg].map(|key| metadata.field(variable.node, key));
            let key = hash_of((fields, depth));
            variables.push(Watched {
                variable,
                key,
                width: metadata.variable_width(variable.node),
                parts: SmallVec::new(),
            });
            scopes.entry((scope, variable.inlined_at)).or_default().push(variables.len() - 1);
            variables.len() - 1
        })
    }

    pub(in crate::interpret) fn mark_stop(&mut self, inst: Inst) {
        if self.program.is_watched {
            let (context, code) = (&self.program.module.context, &self.function.code);
            let callee = code.op(inst).signature().and_then(|_| code.operands(inst)[0].as_const()?.as_global());
            let (callee, is_return) = (callee.map(|id| context.globals[id].name), code.op(inst) == crate::Op::Ret);
            // An instruction without a line has been moved, and a debugger does not stop for it.
            let has_line = |&id: &Md| context.metadata.location(id).is_some_and(|location| location.line != 0);
            let stop = self.function.debug.location(inst).filter(has_line);
            self.routine.debug.stops.extend(stop.map(|location| Breakpoint { location, is_return, callee }));
            self.emit_rare(Rare::Stop(stop.map_or(u32::MAX, |_| self.routine.debug.stops.len() as u32 - 1)));
        }
    }
}

impl Machine<'_> {
    pub(in crate::interpret) fn note_stop(&mut self, index: u32) {
        let (depth, plan, metadata) =
            (self.frames.len(), &self.frame().routine.debug, &self.program.module.context.metadata);
        let Some(watch) = self.watch.as_mut().filter(|watch| watch.readings_left > 0) else {
            return;
        };
        watch.contexts.resize(depth, None);
        watch.contexts[depth - 1] = None;
        let caller = depth.checked_sub(2).map_or(Some(CallPath::default()), |caller| watch.contexts[caller]);
        let Some((caller, &Breakpoint { location, is_return, callee })) = caller.zip(plan.stops.get(index as usize))
        else {
            return;
        };
        let frames: SmallVec<Md, 8> = metadata.frames(Some(location)).collect();
        let inwards = frames.iter().rev().filter_map(|&id| metadata.location(id));
        let hash = inwards.fold(caller.hash, |outer, location| hash_of((outer, location.line, location.column)));
        watch.contexts[depth - 1] = Some(CallPath { stop: Some(watch.stops.len()), hash });

        let in_scope = metadata.scopes_around(location).filter_map(|scope| plan.scopes.get(&scope)).flatten();
        let ((function, inst), mut looked_at) = (self.origin(), 1);
        let read = |&place: &usize| {
            let watched = &plan.variables[place];
            let (words, record) = self.read_variable(watched, &plan.captures, &function.debug)?;
            let distance =
                frames.iter().position(|&frame| Some(frame) == watched.variable.inlined_at).unwrap_or(frames.len());
            Some(Reading { key: hash_of((watched.key, distance)), variable: watched.variable.node, words, record })
        };
        let readings = in_scope.inspect(|_| looked_at += 1).filter_map(read).collect();
        self.watch_mut().readings_left = self.watch_mut().readings_left.saturating_sub(looked_at);
        let key = hash_of((hash, is_return, callee));
        self.watch_mut().stops.push(Stop { key, within: caller.stop, is_return, place: (function.id, inst), readings });
    }

    /// What the debugger shows of a variable, and the latest record that contributed.
    fn read_variable(
        &mut self,
        watched: &Watched,
        captures: &[Capture],
        debug: &DebugInfo,
    ) -> Option<(Shown, RecordId)> {
        const MAX_WORDS: usize = MAX_BITS as usize / 64;
        let width = watched.width?.min(MAX_BITS);
        let (mut value, mut available) = ([Word::new(0); MAX_WORDS], [Word::new(0); MAX_WORDS]);
        let mut latest: Option<(u64, RecordId)> = None;
        for &(fragment, stamp) in &watched.parts {
            let (time, part) = (self.get(stamp).bits, fragment.unwrap_or(Fragment { offset: 0, width }));
            let part_width = part.width.min(width.saturating_sub(part.offset));
            // A record ends every earlier one that it overlaps, whole.
            let ends_it = |&(other, stamp): &_| Fragment::overlap(other, fragment) && self.get(stamp).bits > time;
            if time == 0 || part_width == 0 || watched.parts.iter().any(ends_it) {
                continue;
            }
            let Capture { record, operands: Some(ref operands) } = captures[self.get(stamp + 1).bits as usize] else {
                continue;
            };
            let Some(words) = self.evaluate(&debug[record], operands, part_width) else { continue };
            latest = latest.filter(|&(other, _)| other > time).or(Some((time, record)));
            for (low, &word) in (0..part_width).step_by(64).zip(&words) {
                let (offset, width) = (part.offset + low, (part_width - low).min(64) as u32);
                shape::deposit(&mut value, offset, width, word);
                shape::deposit(&mut available, offset, width, Word::new(u64::MAX));
            }
        }
        let (_, record) = latest?;
        let shown = |index: usize| (self.comparable(value[index]), available[index].bits);
        Some(((0..width.div_ceil(64) as usize).map(shown).collect(), record))
    }
}
