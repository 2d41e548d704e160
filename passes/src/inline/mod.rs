//! `inline` and `always-inline`: replace calls with their callees' bodies.
//!
//! The pass manager has finished a callee before its callers, so its size is that of optimised code, and what could be
//! inlined into it has been. A call that comes along with a body is looked at again only if the caller's constants
//! have reached it. An internal or `linkonce_odr` callee goes once its last call has been inlined.
//!
//! [`compatibility`] says which calls must be left alone, and [`cost`] which are not worth it.

mod compatibility;
mod cost;

use mini_ir::{Body, Const, Editor, FunctionHeader, GlobalId, Inst, Type};
use mini_pm::analysis::DomTree;
use mini_pm::{Callees, Parameter, Pass, PassContext, Preserved, Run};

use self::cost::Estimate;

const THRESHOLD: Parameter = Parameter::number("threshold", 45, "how many instructions inlining a call may add");

mini_pm::register!(
    Pass::new("inline", "inlines the calls that are cheap or are their callee's last", Run::CallGraph(inline))
        .with_parameters(&[THRESHOLD])
);
mini_pm::register!(
    Pass::new("always-inline", "inlines the calls of alwaysinline functions", Run::CallGraph(always_inline)).required()
);

/// How deeply inlined bodies may nest. Each level copies all below it, so a long chain of calls is cut into pieces.
const MAX_DEPTH: u32 = 24;
/// How many times over a call may come along with an inlined body and still be inlined itself.
const MAX_GENERATIONS: u32 = 3;

/// Why a call stays.
type Obstacle = &'static str;

fn inline(editor: &mut Editor, callees: &mut Callees, context: &mut PassContext) -> Preserved {
    inline_calls(editor, callees, Some(context.number(&THRESHOLD)), context)
}

fn always_inline(editor: &mut Editor, callees: &mut Callees, context: &mut PassContext) -> Preserved {
    inline_calls(editor, callees, None, context)
}

/// A direct call of a function that the module defines.
#[derive(Clone, Copy)]
struct Site<'a> {
    call: Inst,
    callee: GlobalId,
    header: &'a FunctionHeader,
}

impl<'a> Site<'a> {
    fn new(editor: &Editor<'a>, call: Inst) -> Option<Self> {
        editor.op(call).signature()?;
        let callee = editor.operands(call)[0].as_const().and_then(Const::as_global)?;
        let header = editor.context().globals[callee].as_function().filter(|header| header.is_defined)?;
        Some(Self { call, callee, header })
    }

    /// Whether the call or its callee has the attribute.
    fn has(&self, editor: &Editor, attribute: &str) -> bool {
        self.call_has(editor, attribute) || self.header.signature.function.has(attribute)
    }

    fn call_has(&self, editor: &Editor, attribute: &str) -> bool {
        editor.op(self.call).signature().is_some_and(|signature| signature.function.has(attribute))
    }
}

/// Without a `threshold`, only `alwaysinline` calls are considered.
fn inline_calls(
    editor: &mut Editor,
    callees: &mut Callees,
    threshold: Option<u64>,
    context: &mut PassContext,
) -> Preserved {
    let is_site = |editor: &Editor, inst: Inst| {
        Site::new(editor, inst).is_some_and(|site| threshold.is_some() || site.has(editor, "alwaysinline"))
    };
    let mut pending: Vec<(Inst, u32)> =
        editor.all_insts().filter(|&inst| is_site(editor, inst)).map(|call| (call, 0)).collect();
    if !pending.is_empty() {
        let dominators = context.get::<DomTree>(editor);
        pending.retain(|&(call, _)| dominators.is_reachable(editor.block_of(call)));
    }
    let (mut header, mut inlined) = (editor.header().clone(), 0);
    let mut exceptions = header.personality.and_then(|_| compatibility::exception_type(editor, editor.blocks()));
    while let Some((call, generation)) = pending.pop() {
        let site = Site::new(editor, call).expect("only sites are pending");
        let name = editor.context().globals[site.callee].name;
        let (body, estimate) = match decide(editor, callees, &header, &mut exceptions, site, threshold.unwrap_or(0)) {
            Ok(decision) => decision,
            Err(obstacle) => {
                context.missed(editor, call, |_| format!("@{name} not inlined: {obstacle}"));
                continue;
            }
        };
        context.remark(editor, call, |_| format!("@{name} inlined, at a cost of {}", estimate.cost));
        for (original, copy) in editor.inline(callees.caller(), call, body, &estimate.reached) {
            let mut operands = body.operands(original).iter().zip(editor.operands(copy));
            let knows_more = operands.any(|(old, new)| old.as_const().is_none() && new.as_const().is_some());
            if knows_more && generation < MAX_GENERATIONS && is_site(editor, copy) {
                pending.push((copy, generation + 1));
            }
        }
        compatibility::absorb(&mut header, site.header);
        callees.note_inlined(site.callee);
        inlined += 1;
    }
    if header != *editor.header() {
        callees.redeclare_caller(header);
    }
    context.count("calls inlined", inlined);
    Preserved::none().if_changed(inlined > 0)
}

/// `exceptions` is the caller's [exception type](compatibility::exception_type), which it may get from the callee.
fn decide<'a>(
    editor: &Editor,
    callees: &Callees<'a>,
    caller: &FunctionHeader,
    exceptions: &mut Option<Type>,
    site: Site,
    threshold: u64,
) -> Result<(Body<'a>, Estimate), Obstacle> {
    let is_forced = site.has(editor, "alwaysinline") && !site.call_has(editor, "noinline");
    if !is_forced && site.has(editor, "noinline") {
        return Err("it is marked noinline");
    } else if !is_forced && callees.inlining_depth(site.callee) >= MAX_DEPTH {
        return Err("what is inlined into it nests too deeply");
    }
    let body = callees.body(site.callee).ok_or("it is recursive")?;
    compatibility::check(editor, caller, site, is_forced)?;
    let limits = if is_forced { cost::Limits::NONE } else { cost::Limits::new(editor, callees, site, threshold) };
    let estimate = cost::estimate(editor, site, body, limits)?;
    let reached = estimate.reached.iter().map(|&(block, _)| block);
    match site.header.personality.and_then(|_| compatibility::exception_type(&body, reached)) {
        Some(theirs) if *exceptions.get_or_insert(theirs) != theirs => Err("its exceptions have another type"),
        _ => Ok((body, estimate)),
    }
}
