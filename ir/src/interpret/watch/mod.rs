//! Running one function on generated [`Inputs`], and keeping a [`Trace`] of all that can be observed.
//!
//! Traces of two versions of a module can be compared directly: every address in one is replaced by an identity of its
//! object that optimisation does not change.

mod debugger;
mod evaluate;
mod inputs;
mod stand_ins;

use self::debugger::CallPath;
pub(super) use self::debugger::DebugPlan;
pub use self::debugger::{Reading, Stop};
use self::inputs::Generator;
pub use self::inputs::Inputs;
pub(super) use self::inputs::declared_range;
use super::machine::{Access, Machine};
use super::memory::{self, Region, State, address_of, offset_of, place_of};
use super::step::Register;
use super::word::Word;
use super::{Ending, Limits, Outcome, Program};
use crate::{Function, GlobalId, Ident, Inst, Symbol};

/// A trace keeps no more events and bytes of output than these.
const MAX_EVENTS: usize = 20_000;
const MAX_OUTPUT: usize = 1 << 20;

/// Something that the world outside the module sees.
#[derive(Clone, Debug)]
pub struct Event {
    /// Such as `a call of @write`.
    pub what: String,
    pub values: Vec<Word>,
    /// What the callee could see of memory. Kept for the first few calls only.
    pub memory: Option<Vec<Change>>,
    pub place: (GlobalId, Inst),
}

/// Eight bytes of a global or an input buffer that differ from what they were at the start.
#[derive(Clone, Debug)]
pub struct Change {
    pub object: String,
    pub offset: usize,
    pub initial: Word,
    pub value: Word,
}

#[derive(Clone, Debug)]
pub struct Trace {
    pub events: Vec<Event>,
    pub output: Vec<u8>,
    pub stops: Vec<Stop>,
    pub ending: Ending,
    /// Where the run ended, unless it returned.
    pub place: Option<(GlobalId, Inst)>,
    /// The functions that were running then. Their latest instructions are not counted.
    pub unfinished: Vec<GlobalId>,
    /// Sorted by object and offset.
    pub memory: Vec<Change>,
    pub instructions: Vec<(GlobalId, u64)>,
}

impl Trace {
    /// A measure of its memory, in stops, readings, events and changes.
    pub fn size(&self) -> usize {
        let of_stops: usize = self.stops.iter().map(|stop| 1 + stop.readings.len()).sum();
        let of_events: usize = self.events.iter().map(|event| 1 + event.memory.as_ref().map_or(0, Vec::len)).sum();
        of_stops + of_events + self.memory.len() + self.output.len() / size_of::<Reading>()
    }
}

pub(super) struct Watch {
    inputs: Inputs,
    generator: Option<Generator>,
    events: Vec<Event>,
    output: Vec<u8>,
    stops: Vec<Stop>,
    /// How many more variables may be looked at. A stop counts as one too.
    readings_left: usize,
    /// The address and first content of each global and input that has been written to.
    written: Vec<(u64, Vec<u8>)>,
    /// For each frame, the call that it is in, unless that has no source line.
    contexts: Vec<Option<CallPath>>,
}

impl Watch {
    pub(super) fn note_output(&mut self, bytes: &[u8]) {
        self.output.extend(bytes.iter().take(MAX_OUTPUT - self.output.len()));
    }
}

impl Program<'_> {
    /// Runs `function` while making up its arguments and the memory behind them, each part when it is first read.
    /// Returns the inputs, and the trace without stops.
    pub fn explore(&self, function: &Function, seed: u64, limits: Limits) -> (Inputs, Trace) {
        self.watch(function, Inputs::new(seed), Some(Generator::new(seed)), limits, 0)
    }

    /// Runs `function` on inputs that were made for it, or for another version of it. Stops are kept until about
    /// `readings` variables have been looked at.
    pub fn trace(&self, function: &Function, inputs: &Inputs, limits: Limits, readings: usize) -> Trace {
        self.watch(function, inputs.clone(), None, limits, readings).1
    }

    fn watch(
        &self,
        function: &Function,
        inputs: Inputs,
        generator: Option<Generator>,
        limits: Limits,
        readings_left: usize,
    ) -> (Inputs, Trace) {
        let mut machine = Machine::new(self, limits, None);
        let (events, output, stops, written, contexts) = Default::default();
        machine.watch = Some(Watch { inputs, generator, events, output, stops, readings_left, written, contexts });
        let ending = machine.conclude(|machine| {
            let arguments = machine.set_up_inputs(function)?;
            if self.module.context.globals[function.id].name == Ident::Named(Symbol::new("main")) {
                return machine.start_program(&[b"main"]);
            }
            let result =
                machine.call_to_completion(address_of(Region::Global, function.id.as_u32() as usize), &arguments)?;
            Ok(Ending::Returned(result.into_iter().map(|word| machine.comparable(word)).collect()))
        });
        let memory = machine.changes(|object| !machine.is_passed_by_value(function, object));
        let (place, instructions) = (machine.backtrace().first().copied(), machine.instructions());
        let unfinished = machine.backtrace().iter().map(|frame| frame.0).collect();
        let Watch { inputs, events, output, stops, .. } = machine.watch.take().expect("it was set above");
        (inputs, Trace { events, output, stops, ending, place, unfinished, memory, instructions })
    }
}

impl Machine<'_> {
    fn watch_mut(&mut self) -> &mut Watch {
        self.watch.as_mut().expect("the run is watched")
    }

    /// Whether the inputs are still being made up.
    pub(in crate::interpret) fn is_exploring(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| watch.generator.is_some())
    }

    /// `word` with the tag of any address in it replaced by its object's identity. A dangling one is undefined.
    pub(in crate::interpret) fn comparable(&self, word: Word) -> Word {
        match self.identity_of(word.bits).filter(|_| word.undefined == 0) {
            _ if word.undefined == 0 && self.memory.is_dangling(word.bits) => Word::undef(64),
            Some(start) => Word::new(start | offset_of(word.bits) as u64),
            None => word,
        }
    }

    fn note_event(&mut self, what: String, values: Vec<Word>, memory: Option<Vec<Change>>) {
        let (function, inst) = self.origin();
        let values = values.into_iter().map(|word| self.comparable(word)).collect();
        let events = &mut self.watch_mut().events;
        events.extend((events.len() < MAX_EVENTS).then_some(Event {
            what,
            values,
            memory,
            place: (function.id, inst),
        }));
    }

    pub(in crate::interpret) fn note_volatile(&mut self, address: Register, value: Register, words: u32) {
        if self.watch.is_some() {
            let (function, inst) = self.origin();
            let mut values = [self.words(address, 1), self.words(value, words as usize)].concat();
            // A local has no address that anyone could expect, and may be split.
            if place_of(values[0].bits).0 == Region::Stack {
                values[0] = Word::new(0);
            }
            self.note_event(format!("a volatile {}", function.code.op(inst).keyword()), values, None);
        }
    }

    /// Called before an allowed access that cannot go the quick way.
    pub(in crate::interpret) fn note_access(&mut self, address: u64, size: u64, access: Access) -> Outcome {
        if place_of(address).0 == Region::Input && self.is_exploring() {
            return self.generate(address, size, access);
        }
        if let Some(clean) =
            self.memory.find_mut(address).filter(|found| found.state == State::Clean && access == Access::Write)
        {
            clean.set_state(State::Live);
            self.watch.iter_mut().for_each(|watch| watch.written.push((address >> 32 << 32, clean.bits.clone())));
        }
        Ok(())
    }

    /// How the globals and inputs at the addresses that are `visible` differ from the start.
    fn changes(&self, visible: impl Fn(u64) -> bool) -> Vec<Change> {
        let mut changes = Vec::new();
        for (address, initial) in
            self.watch.iter().flat_map(|watch| &watch.written).filter(|written| visible(written.0))
        {
            let now = self.memory.find(*address).expect("globals and inputs are never freed");
            let object = self.global_at(*address).map_or_else(
                || memory::describe(*address).unwrap_or_default().replace(" + 0", ""),
                |global| format!("@{}", global.name),
            );
            for (offset, bytes) in (0..).step_by(8).zip(initial.chunks(8)) {
                let initial = Word::new(bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte)));
                let value = now.word(offset, bytes.len());
                if value != initial {
                    changes.push(Change {
                        object: object.clone(),
                        offset,
                        initial: self.comparable(initial),
                        value: self.comparable(value),
                    });
                }
            }
        }
        changes.sort_by(|first, second| (&first.object, first.offset).cmp(&(&second.object, second.offset)));
        changes
    }

    /// Whether code outside the module is sure to be able to reach the object.
    fn is_public(&self, address: u64) -> bool {
        match (self.global_at(address), &self.watch) {
            (Some(global), _) => !global.linkage.is_local(),
            (None, watch) => watch.as_ref().is_some_and(|watch| !watch.inputs.is_exclusive(place_of(address).1)),
        }
    }
}
