//! Which callees can become part of which callers, and what the caller takes over from them.
//!
//! Function attributes describe all of a function's code, so both must agree on each that this file does not know
//! better. Funclets, operand bundles, variadic callees and `musttail` calls are left alone.

use mini_ir::{
    AttrSet, Attribute, Block, Body, Code, Context, Editor, Flags, FunctionHeader, Has, Inst, Intrinsic, Op, Symbol,
    Type,
};

use super::{Obstacle, Site};

/// String attributes in which the two may differ, or that have a rule of their own.
const FREE_STRINGS: [&str; 9] = [
    "alloc-family",
    "frame-pointer",
    "min-legal-vector-width",
    "no-trapping-math",
    "stack-protector-buffer-size",
    "target-cpu",
    "target-features",
    "tune-cpu",
    "warn-stack-size",
];
/// Attributes that the caller gets from a callee.
const CONTAGIOUS: [&str; 3] = ["noimplicitfloat", "null_pointer_is_valid", "speculative_load_hardening"];
/// From the weakest up.
const STACK_PROTECTORS: [&str; 3] = ["ssp", "sspstrong", "sspreq"];
/// Intrinsics that speak of the frame or the function that they are in.
const FRAME_INTRINSICS: [&str; 13] = [
    "llvm.addressofreturnaddress",
    "llvm.coro",
    "llvm.eh.sjlj",
    "llvm.experimental.convergence",
    "llvm.experimental.deoptimize",
    "llvm.experimental.gc",
    "llvm.experimental.guard",
    "llvm.frameaddress",
    "llvm.gcroot",
    "llvm.icall.branch.funnel",
    "llvm.localescape",
    "llvm.returnaddress",
    "llvm.sponentry",
];

fn unless(is_fine: bool, obstacle: Obstacle) -> Result<(), Obstacle> {
    if is_fine { Ok(()) } else { Err(obstacle) }
}

/// Checks all but the callee's body. `alwaysinline` overrides a difference in attributes, but not one in the target.
pub(super) fn check(editor: &Editor, caller: &FunctionHeader, site: Site, is_forced: bool) -> Result<(), Obstacle> {
    let (context, Site { call, header: callee, .. }) = (editor.context(), site);
    let (called, declared) = (editor.op(call).signature().expect("it is a call"), callee.signature);
    let (ours, theirs) = (caller.signature.function, declared.function);
    let is_special = |set: &AttrSet| ["inalloca", "preallocated", "swifterror"].iter().any(|name| set.has(name));
    let pad = editor.successors(editor.block_of(call)).last().and_then(|unwind| editor.pad(unwind));
    let has_plain_form = match editor.op(call) {
        Op::Invoke(_) => pad.is_some_and(|pad| editor.op(pad) == Op::LandingPad),
        op => matches!(op, Op::Call(_)) && !editor.flags(call).contains(Flags::MUSTTAIL),
    };

    unless(!context.is_interposable(&context.globals[site.callee]), "another definition may replace it")?;
    unless((called.ty, called.convention) == (declared.ty, declared.convention), "the call does not match it")?;
    unless(has_plain_form && called.bundles.is_empty(), "the call has bundles, is musttail or unwinds to a funclet")?;
    unless(!declared.types().2, "it is variadic")?;
    unless(!declared.params.iter().any(is_special) && editor.can_copy_arguments(call), "of how an argument is passed")?;
    let is_bare =
        theirs.has("naked") || callee.prologue.is_some() || callee.facts().has.contains(Has::PRESPLITCOROUTINE);
    unless(!is_bare, "it needs a frame of its own")?;
    unless(callee.gc.is_none() || callee.gc == caller.gc, "it has another garbage collector")?;
    let personalities = caller.personality.zip(callee.personality);
    unless(personalities.is_none_or(|(ours, theirs)| ours == theirs), "it has another personality")?;
    unless(ours == theirs || has_target_of(context, ours, theirs), "it needs other target features")?;
    unless(ours.has("strictfp") == theirs.has("strictfp"), "only one of the two is strictfp")?;
    unless(is_forced || ours == theirs || binding(ours).eq(binding(theirs)), "their attributes differ")
}

/// The attributes that say how a function's code is to be compiled.
fn binding(set: AttrSet) -> impl Iterator<Item = &'static Attribute> {
    set.attributes().iter().filter(|attribute| match (attribute, attribute.name().bytes()) {
        (Attribute::Text(name, _), _) => !FREE_STRINGS.iter().any(|free| name.is(free)),
        (_, b"safestack" | b"shadowcallstack" | b"noprofile") => true,
        (_, name) => name.starts_with(b"sanitize_"),
    })
}

/// On x86 and AArch64, code can move to a function that has more features. Elsewhere a feature may be a mode.
fn has_target_of(context: &Context, caller: AttrSet, callee: AttrSet) -> bool {
    let features = |set: AttrSet| set.text("target-features").map_or(&[][..], Symbol::bytes);
    let list = |set: AttrSet| features(set).split(|&byte| byte == b',').filter(|feature| !feature.is_empty());
    let triple = context.triple.map_or(&[][..], Symbol::bytes);
    let adds_up = triple.is_empty()
        || [&b"x86"[..], b"i386", b"i686", b"aarch64", b"arm64"].iter().any(|it| triple.starts_with(it));
    let is_subset = || {
        let is_restriction = |feature: &&[u8]| feature.starts_with(b"-") || *feature == b"+soft-float";
        list(callee).all(|feature| list(caller).any(|other| other == feature))
            && list(caller).filter(is_restriction).all(|feature| list(callee).any(|other| other == feature))
    };
    callee.text("target-cpu").is_none_or(|cpu| caller.text("target-cpu") == Some(cpu))
        && (features(caller) == features(callee) || adds_up && is_subset())
}

/// Checks one instruction of the callee that the call can reach.
pub(super) fn check_inst(editor: &Editor, site: Site, body: Body, inst: Inst) -> Result<(), Obstacle> {
    let context = editor.context();
    let call = match (body.op(inst), context.call(&body, inst)) {
        (Op::IndirectBr | Op::CallBr(_), _) => return Err("it has an indirect branch"),
        (Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad, _) => return Err("it has funclets"),
        (Op::Alloca(..), _) => {
            let is_fixed = body.block_of(inst) == body.entry() && body.operands(inst)[0].as_int().is_some();
            return unless(is_fixed && body.flags(inst).is_empty(), "it has a dynamic alloca");
        }
        (_, Some(call)) => call,
        _ => return Ok(()),
    };
    unless(call.callee != editor.operands(site.call)[0], "it is recursive")?;
    unless(!call.facts().has.intersects(Has::RETURNS_TWICE | Has::NODUPLICATE), "a call in it cannot be copied")?;
    let is_about_frame = || FRAME_INTRINSICS.iter().any(|name| context.is_call_of(&call, name));
    unless(call.intrinsic != Some(Intrinsic::Other) || !is_about_frame(), "it needs a frame of its own")?;
    // Which registers carry a vector depends on the features of the function that makes the call.
    let features = |header: &FunctionHeader| header.signature.function.text("target-features");
    let mut types = call.arguments.iter().map(|&argument| body.type_of(argument)).chain([body.type_of(inst)]);
    let may_pass_vector = call.intrinsic.is_none() && types.any(|ty| ty.is_vector() || ty.is_aggregate());
    unless(!may_pass_vector || features(site.header) == features(editor.header()), "it needs other target features")
}

/// The type in which these blocks get or pass on exceptions. A function may have only one.
pub(super) fn exception_type(code: &Code, blocks: impl IntoIterator<Item = Block>) -> Option<Type> {
    blocks.into_iter().find_map(|block| match (code.pad(block), code.terminator(block)) {
        (Some(pad), _) if code.op(pad) == Op::LandingPad => Some(code.type_of(pad)),
        (_, last) => (code.op(last) == Op::Resume).then(|| code.type_of(code.operands(last)[0])),
    })
}

/// Makes the caller's header true of the callee's code too.
pub(super) fn absorb(caller: &mut FunctionHeader, callee: &FunctionHeader) {
    const WIDTH: &str = "min-legal-vector-width";
    caller.personality = caller.personality.or(callee.personality);
    let (mut ours, theirs) = (caller.signature.function, callee.signature.function);
    if ours == theirs {
        return;
    }
    for name in CONTAGIOUS.into_iter().filter(|name| theirs.has(name)) {
        ours = ours.with_word(name);
    }
    if ours.has("mustprogress") && !theirs.facts().has.intersects(Has::MUSTPROGRESS | Has::WILLRETURN) {
        ours = ours.without(&["mustprogress"]);
    }
    // A caller without a protector may depend on having none.
    let protection = |set: AttrSet| STACK_PROTECTORS.iter().rposition(|name| set.has(name));
    if let Some((_, level)) = protection(ours).zip(protection(theirs)).filter(|(ours, theirs)| ours < theirs) {
        ours = ours.without(&STACK_PROTECTORS).with_word(STACK_PROTECTORS[level]);
    }
    let width = |set: AttrSet| str::from_utf8(set.text(WIDTH)?.bytes()).ok()?.parse::<u64>().ok();
    ours = match (width(ours), width(theirs).zip(theirs.get(WIDTH))) {
        (Some(_), None) => ours.without(&[WIDTH]),
        (Some(own), Some((needed, attribute))) if own < needed => ours.with(attribute),
        _ => ours,
    };
    if ours != caller.signature.function {
        caller.signature = caller.signature.with_function(ours);
    }
}
