//! A loop's linear values, and what needs them.

use mini_ir::{Block, Inst, Op, Type, Use, Value};
use mini_pm::analysis::{DomTree, Extension, Loop, Polynomial, Recurrence, ScalarEvolution, Subject, TripCount};
use rustc_hash::FxHashMap;

use crate::induction::expand::Expander;

/// Why a linear value is needed, which decides where it is recomputed and what that costs.
#[derive(Clone, Debug)]
pub(super) enum Need {
    /// As the address of this load or store, which may fold some of the arithmetic.
    Address(Inst),
    /// In a register, by all of these.
    Value(Vec<Use>),
    /// By the latch's test, through this operand of its comparison.
    ExitTest(Use, Option<TripCount>),
    /// Only after the loop, by this phi.
    Exit(Inst),
}

pub(super) struct LinearUse {
    pub(super) value: Inst,
    pub(super) ty: Type,
    pub(super) recurrence: Recurrence,
    pub(super) need: Need,
    /// The block that computes it for this need, and whether that runs in every iteration.
    pub(super) block: Block,
    pub(super) is_hot: bool,
}

pub(super) struct LinearCode<'a> {
    pub(super) within: Loop<'a>,
    pub(super) preheader: Block,
    pub(super) latch: Block,
    /// The instructions that compute linear values, each with whether it runs in every iteration.
    pub(super) insts: Vec<(Inst, bool)>,
    /// The header phis among them. A narrow one also has its recurrence at the width of an address, if it cannot wrap.
    pub(super) phis: Vec<(Inst, Recurrence, Option<Recurrence>)>,
    pub(super) uses: Vec<LinearUse>,
}

impl<'a> LinearCode<'a> {
    pub(super) fn find(
        subject: Subject,
        within: Loop<'a>,
        evolution: &ScalarEvolution,
        dominators: &DomTree,
    ) -> Option<Self> {
        let code = subject.code;
        let (preheader, latch) = (within.preheader(code)?, within.latch(code).filter(|&latch| code.has_room(latch))?);
        let is_computable = |polynomial: &Polynomial| Expander::can_expand(code, within, polynomial);
        let recurrence = |inst: Inst, extension: Extension| {
            let can_be_linear = matches!(code.op(inst), Op::Phi | Op::Binary(_) | Op::Cast(_) | Op::Gep(_));
            let found = can_be_linear.then(|| evolution.recurrence(subject, inst.into(), extension, within))??;
            let is_usable = found.is_moving()
                && found.start.width().is_multiple_of(8)
                && is_computable(&found.start)
                && is_computable(&found.stride);
            is_usable.then_some(found)
        };
        let widened = |phi: Inst| {
            let width = subject.context.layout.index_width(Type::PTR);
            code.type_of(phi).int_width().filter(|&own| own < width)?;
            let Recurrence { start, stride } =
                recurrence(phi, Extension::Sign).or_else(|| recurrence(phi, Extension::Zero))?;
            Some(Recurrence {
                start: start.truncated(code, width.min(64)),
                stride: stride.truncated(code, width.min(64)),
            })
        };
        let phis: Vec<_> = code
            .phis(within.header())
            .filter_map(|phi| Some((phi, recurrence(phi, Extension::None)?, widened(phi))))
            .collect();
        (!phis.is_empty()).then_some(())?;

        let own_insts = || within.own_blocks().flat_map(|block| code.insts(block));
        let linear: FxHashMap<Inst, Recurrence> =
            own_insts().filter_map(|inst| Some((inst, recurrence(inst, Extension::None)?))).collect();
        let is_hot = |block: Block| dominators.dominates(block, latch);
        let insts: Vec<(Inst, bool)> = own_insts()
            .filter(|inst| linear.contains_key(inst))
            .map(|inst| (inst, is_hot(code.block_of(inst))))
            .collect();

        let is_own_test =
            |compare: Inst| code.block_of(compare) == latch && code.users(compare).eq([code.terminator(latch)]);
        let test = evolution
            .exit_tests(subject, within)
            .next()
            .filter(|test| test.block == latch && is_own_test(test.compare));
        let mut uses = Vec::new();
        for &(value, _) in &insts {
            let mut add = |need: Need, block: Block| {
                uses.push(LinearUse {
                    value,
                    ty: code.type_of(value),
                    recurrence: linear[&value].clone(),
                    need,
                    block,
                    is_hot: is_hot(block),
                });
            };
            let mut in_register = Vec::new();
            for slot in code.uses(value).filter(|&slot| !linear.contains_key(&code.user(slot))) {
                let (user, index) = (code.user(slot), code.operand_index(slot));
                let block = code.block_of(user);
                match (code.op(user), index, &test) {
                    (Op::Load(_), 0, _) | (Op::Store(_), 1, _) if within.info().loop_of(block) == Some(within) => {
                        add(Need::Address(user), block)
                    }
                    (_, _, Some(test)) if test.compare == user && test.counter == Value::from(value) => {
                        let count =
                            evolution.trip_count(subject, within, test).filter(|count| is_computable(&count.backedges));
                        add(Need::ExitTest(slot, count), latch);
                    }
                    (Op::Phi, ..)
                        if !within.contains(block) && code.incoming(user).len() == 1 && code.has_room(block) =>
                    {
                        add(Need::Exit(user), block)
                    }
                    _ => in_register.push(slot),
                }
            }
            if !in_register.is_empty() {
                add(Need::Value(in_register), code.block_of(value));
            }
        }
        (!uses.is_empty() && code.has_room(within.header())).then_some(Self {
            within,
            preheader,
            latch,
            insts,
            phis,
            uses,
        })
    }
}
