//! Seeded inputs for one function.
//!
//! Random bytes would rarely get past a function's first pointer. So each part of a buffer is made up when it is first
//! read, to suit the type that it is read as: a pointer leads to a fresh buffer, and a number is small or a boundary.

use crate::intern::hash_of;
use crate::interpret::constants::Words;
use crate::interpret::machine::{Access, Machine};
use crate::interpret::memory::{Region, State, address_of, offset_of, place_of};
use crate::interpret::shape::{self, leaves, scalar_width};
use crate::interpret::word::{Word, mask};
use crate::interpret::{Outcome, floats, unsupported};
use crate::{Attribute, Function, Has, Type};

/// Pointers lead this far into a buffer of this size, since some functions look backwards.
const BUFFER_SIZE: u64 = 4096;
const BUFFER_START: u64 = 512;

#[derive(Clone, Debug)]
struct Buffer {
    size: u64,
    /// Each offset and byte that is not zero.
    content: Vec<(u32, u8)>,
    /// Whether a `noalias` parameter points at it, so that its content may lag during the call.
    is_exclusive: bool,
}

#[derive(Clone, Debug)]
pub struct Inputs {
    pub(super) seed: u64,
    pub arguments: Vec<Word>,
    /// What a debugger finds in a register above its value.
    pub garbage: u64,
    buffers: Vec<Buffer>,
    /// The buffers that stand-ins return, by the key of the call.
    returned: Vec<(u64, u64)>,
}

impl Inputs {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, arguments: Vec::new(), garbage: 0xa5c3_96e1_d2b4_8779, buffers: Vec::new(), returned: Vec::new() }
    }

    /// Whether there are no arguments and no buffers.
    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty() && self.buffers.is_empty()
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub(super) fn is_exclusive(&self, buffer: usize) -> bool {
        self.buffers[buffer].is_exclusive
    }
}

pub(super) struct Generator {
    dice: Dice,
    /// For each byte of each buffer, whether it has been read or written.
    touched: Vec<Vec<bool>>,
}

impl Generator {
    pub(super) fn new(seed: u64) -> Self {
        Self { dice: Dice::new(seed), touched: Vec::new() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Dice {
    state: u64,
    /// A quarter of all seeds go for boundary values half of the time; the others seldom do.
    is_extreme: bool,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self { state: seed, is_extreme: seed % 4 == 3 }
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.state = hash_of(self.state).wrapping_add(1);
        (self.state >> 16) % limit
    }

    /// A number or float of at most 64 bits, within `range` if there is one.
    pub(super) fn number(&mut self, ty: Type, range: Option<(u64, u64)>) -> u64 {
        let all = mask(scalar_width(ty).min(64));
        if ty.is_float() {
            let real = [0.0, 1.0, -1.0, 0.5, 2.0, 7.25, -300.0, 1e6][self.below(8) as usize];
            return floats::from_double(ty, real).map_or(0, |bits| bits.unsigned() as u64);
        }
        let number = match self.below(if self.is_extreme { 28 } else { 16 }) {
            0..=2 => 0,
            3..=12 => 1 + self.below(6),
            13 => self.below(128),
            14 => self.below(8).wrapping_neg(),
            _ => [all, all >> 1, all ^ all >> 1][self.below(3) as usize],
        } & all;
        let fitted = |(low, high): (u64, u64)| {
            let (distance, length) = (number.wrapping_sub(low) & all, (high.wrapping_sub(low) & all).max(1));
            low.wrapping_add(if distance < length { distance } else { number % length }) & all
        };
        range.map_or(number, fitted)
    }
}

/// The bounds of a `range(i8 0, 5)` attribute.
pub(in crate::interpret) fn declared_range(attributes: crate::AttrSet) -> Option<(u64, u64)> {
    attributes.attributes().iter().find_map(|attribute| {
        let Attribute::Call(_, text) = Some(*attribute).filter(|attribute| attribute.name().is("range"))? else {
            return None;
        };
        let text = text.to_string();
        let mut bounds = text.split([' ', ',']).filter_map(|word| word.parse::<i128>().ok().map(|bound| bound as u64));
        bounds.next().zip(bounds.next())
    })
}

/// The scalar type of each word of a value.
pub(super) fn word_types(ty: Type) -> Vec<Type> {
    match ty.member_count() {
        Some(count) => (0..count).filter_map(|index| ty.member(index)).flat_map(word_types).collect(),
        None if !ty.is_sized() => Vec::new(),
        None if scalar_width(ty) <= 64 => vec![ty],
        None => (0..scalar_width(ty)).step_by(64).map(|low| Type::int((scalar_width(ty) - low).min(64))).collect(),
    }
}

impl Machine<'_> {
    /// Allocates the buffers, and returns the arguments.
    pub(super) fn set_up_inputs(&mut self, function: &Function) -> Outcome<Vec<Word>> {
        let context = &self.program.module.context;
        let header = context.header(function.id);
        if self.watch_mut().generator.is_none() {
            (0..self.watch_mut().inputs.buffers.len()).try_for_each(|index| self.allocate_buffer(index).map(drop))?;
            return Ok(self.watch_mut().inputs.arguments.clone());
        }
        for (index, (&ty, &attributes)) in header.signature.types().1.iter().zip(header.signature.params).enumerate() {
            if leaves(&context.layout, ty).is_none() {
                return unsupported(format!("values of type {ty}"));
            }
            let facts = header.param_facts(index);
            for scalar in word_types(ty) {
                let bits = match scalar.is_pointer() {
                    true => {
                        self.fresh_buffer(facts.dereferenceable, facts.has.intersects(Has::NOALIAS | Has::BYVAL))?
                    }
                    false => self.dice().number(scalar, declared_range(attributes)),
                };
                self.watch_mut().inputs.arguments.push(Word::new(bits));
            }
        }
        Ok(self.watch_mut().inputs.arguments.clone())
    }

    /// Whether `address` is in the buffer of a `byval` parameter, which stands for a copy that no caller sees.
    pub(super) fn is_passed_by_value(&self, function: &Function, address: u64) -> bool {
        let header = self.program.module.context.header(function.id);
        let params = header.signature.types().1.iter().enumerate();
        let copied = params.flat_map(|(index, &ty)| {
            word_types(ty).into_iter().map(move |_| header.param_facts(index).has.contains(Has::BYVAL))
        });
        let arguments = self.watch.iter().flat_map(|watch| &watch.inputs.arguments);
        arguments.zip(copied).any(|(argument, is_copied)| is_copied && place_of(argument.bits) == place_of(address))
    }

    fn dice(&mut self) -> &mut Dice {
        &mut self.watch_mut().generator.as_mut().expect("inputs are being generated").dice
    }

    fn allocate_buffer(&mut self, index: usize) -> Outcome<u64> {
        let size = self.watch_mut().inputs.buffers[index].size;
        let address = self.memory.allocate(Region::Input, size, index as u32)?;
        let (allocation, watch) =
            self.memory.find_mut(address).zip(self.watch.as_mut()).expect("it was just allocated");
        allocation.undefined.fill(0);
        watch.inputs.buffers[index].content.iter().for_each(|&(offset, byte)| allocation.bits[offset as usize] = byte);
        allocation.set_state(State::Clean);
        if let Some(generator) = &mut watch.generator {
            generator.touched.push(vec![false; size as usize]);
            allocation.readable = 0;
        }
        Ok(address + BUFFER_START)
    }

    fn fresh_buffer(&mut self, least: u64, is_exclusive: bool) -> Outcome<u64> {
        let buffers = &mut self.watch_mut().inputs.buffers;
        buffers.push(Buffer {
            size: BUFFER_SIZE.max(least.saturating_add(BUFFER_START)),
            content: Vec::new(),
            is_exclusive,
        });
        let index = buffers.len() - 1;
        self.allocate_buffer(index)
    }

    /// The same buffer for the same key, in every run on these inputs.
    pub(super) fn returned_buffer(&mut self, key: u64, is_exclusive: bool) -> Outcome<u64> {
        if let Some(&(_, known)) = self.watch_mut().inputs.returned.iter().rfind(|entry| entry.0 == key) {
            return Ok(known);
        }
        let address = self.fresh_buffer(0, is_exclusive)?;
        self.watch_mut().inputs.returned.push((key, address));
        Ok(address)
    }

    /// Makes up those bytes of an access that nothing has touched yet.
    pub(super) fn generate(&mut self, address: u64, size: u64, access: Access) -> Outcome {
        let (buffer, range) = (place_of(address).1, offset_of(address)..offset_of(address) + size as usize);
        let touched = &mut self.watch_mut().generator.as_mut().expect("inputs are being generated").touched[buffer]
            [range.clone()];
        let fresh: Vec<bool> = touched.iter_mut().map(|touched| !std::mem::replace(touched, true)).collect();
        if access == Access::Write || !fresh.contains(&true) {
            return Ok(());
        }
        let words = self.make_up(address, size, access)?;
        let (allocation, watch) = self.memory.find_mut(address).zip(self.watch.as_mut()).expect("the buffer exists");
        for ((offset, byte), _) in range
            .zip(words.iter().flat_map(|word| word.bits.to_le_bytes()))
            .zip(fresh)
            .filter(|(_, is_fresh)| *is_fresh)
        {
            allocation.bits[offset] = byte;
            watch.inputs.buffers[buffer].content.extend((byte != 0).then_some((offset as u32, byte)));
        }
        Ok(())
    }

    fn make_up(&mut self, address: u64, size: u64, access: Access) -> Outcome<Words> {
        /// A copy is taken for a struct only up to this size.
        const MAX_STRUCT: u64 = 128;
        let (context, (function, inst)) = (&self.program.module.context, self.origin());
        // A vector or an aggregate may be loaded word by word.
        let word_of =
            |ty: Type| word_types(ty).into_iter().find(|&scalar| context.layout.store_size(scalar) == Some(size));
        let loaded = (access == Access::Load).then(|| function.code.type_of(inst));
        let loaded = loaded.filter(|&ty| context.layout.store_size(ty) == Some(size)).or_else(|| word_of(loaded?));
        let Some(ty) = loaded else {
            let may_hold_pointers = size.is_multiple_of(8) && size <= MAX_STRUCT && address.is_multiple_of(8);
            let word = |_| match (may_hold_pointers, self.dice().below(2)) {
                (true, 0) => self.fresh_buffer(0, false),
                _ => Ok(self.dice().number(Type::I8, None)),
            };
            return (0..size.div_ceil(8)).map(word).map(|bits| bits.map(Word::new)).collect();
        };
        let attachments = function.code.attachments(inst);
        let bounds = attachments.get("range").map(|range| context.metadata.tuple(range));
        let range = bounds.and_then(|bounds| bounds.first()?.as_u64().zip(bounds.get(1)?.as_u64()));
        let word = |scalar: Type| match scalar.is_pointer() {
            true => self.make_up_pointer(address, attachments.get("nonnull").is_none()),
            false => Ok(self.dice().number(scalar, range)),
        };
        let words: Words =
            word_types(ty).into_iter().map(word).map(|bits| bits.map(Word::new)).collect::<Outcome<_>>()?;
        Ok(shape::pack(&leaves(&context.layout, ty).unwrap_or_default(), &words))
    }

    /// Neighbouring pointers are often the two ends of one array.
    fn make_up_pointer(&mut self, place: u64, may_be_null: bool) -> Outcome<u64> {
        let neighbour = |words: i64| {
            let found = self.memory.find(place)?;
            let offset = offset_of(place)
                .checked_add_signed(8 * words as isize)
                .filter(|&offset| offset as u64 + 8 <= found.size())?;
            let bits = found.word(offset, 8).bits;
            (bits >> 32 == address_of(Region::Input, place_of(bits).1) >> 32).then_some((bits, words))
        };
        match ([-1, 1, -2, 2].into_iter().find_map(neighbour), self.dice().below(8)) {
            (Some((other, side)), 0..4) => Ok(other.wrapping_add_signed(-side * 48 * self.dice().below(3) as i64)),
            (_, 7) if may_be_null => Ok(0),
            _ => self.fresh_buffer(0, false),
        }
    }
}
