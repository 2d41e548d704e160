//! A pass that takes scalar evolution at its word, so that the checks which run the code can hold it to that.

use mini_ir::{BinaryOp, Block, CastOp, Const, Editor, Inst, IntPredicate, NewInst, Op, Position, Type, Value};
use mini_pm::analysis::{Atom, Extension, Loop, LoopInfo, Polynomial, ScalarEvolution, Subject};
use mini_pm::{Pass, PassContext, Preserved, Run};

pub const NAME: &str = "trust-evolution";

mini_pm::register!(Pass::new(NAME, "recomputes values and exit tests from their polynomials", Run::Function(trust)));

fn trust(editor: &mut Editor, context: &mut PassContext) -> Preserved {
    let (loops, evolution) = (context.get::<LoopInfo>(editor), context.get::<ScalarEvolution>(editor));
    let subject = Subject::new(editor);
    let is_plain = |polynomial: &Polynomial| {
        polynomial.atoms().all(|atom| !matches!(atom, Atom::Value(value, _) if editor.type_of(value).is_pointer()))
    };
    let value = |inst: Inst| {
        let is_arithmetic = matches!(editor.op(inst), Op::Binary(_) | Op::Cast(_)) && editor.type_of(inst).is_int();
        let polynomial = evolution.polynomial(subject, inst.into(), Extension::None).filter(is_plain)?;
        let counts = polynomial.atoms().any(|atom| matches!(atom, Atom::Iteration(_)));
        (is_arithmetic && counts).then_some((inst, polynomial))
    };
    let values: Vec<_> = editor.all_insts().filter_map(value).collect();
    let exit = |current| {
        let test = evolution.exit_tests(subject, current).next()?;
        let count = evolution.trip_count(subject, current, &test).filter(|count| is_plain(&count.backedges))?;
        Some((current, test.block, count))
    };
    let exits: Vec<_> = loops.loops().filter_map(exit).collect();

    for (current, block, count) in &exits {
        let (branch, width) = (editor.terminator(*block), count.backedges.width());
        let iteration = compute(editor, &loops, &Polynomial::of_atom(width, Atom::Iteration(current.header())), branch);
        let limit = compute(editor, &loops, &count.backedges, branch);
        let stays = if count.may_be_negative { IntPredicate::Slt } else { IntPredicate::Ult };
        let stays_if_true = editor.successors(*block).next().is_some_and(|next| current.contains(next));
        let test = Op::ICmp(if stays_if_true { stays } else { stays.negated() });
        let test = emit(editor, branch, test, Type::I1, &[iteration, limit]);
        editor.redirect_use(editor.operand_use(branch, 0), test);
    }
    for (inst, polynomial) in &values {
        let new = compute(editor, &loops, polynomial, *inst);
        editor.replace_uses(*inst, new);
    }
    context.count("values and tests recomputed", values.len() + exits.len());
    Preserved::cfg()
}

fn emit(editor: &mut Editor, before: Inst, op: Op, ty: Type, operands: &[Value]) -> Value {
    editor.insert(Position::Before(before), NewInst::new(op, ty, operands)).into()
}

fn compute(editor: &mut Editor, loops: &LoopInfo, polynomial: &Polynomial, before: Inst) -> Value {
    let ty = Type::int(polynomial.width());
    polynomial.terms().iter().fold(Const::int(ty, polynomial.constant()).into(), |sum, term| {
        let product = term.factors.iter().fold(Const::int(ty, term.coefficient).into(), |product, &atom| {
            let factor = match atom {
                Atom::Iteration(header) => counter(editor, loops.loop_with_header(header).unwrap(), ty),
                Atom::Value(value, extension) => {
                    // A stride that is poison does no harm in the first iteration.
                    let frozen = emit(editor, before, Op::Freeze, editor.type_of(value), &[value]);
                    let cast = match extension {
                        _ if editor.type_of(value) == ty => CastOp::BitCast,
                        Extension::None => CastOp::Trunc,
                        Extension::Sign => CastOp::SExt,
                        Extension::Zero => CastOp::ZExt,
                    };
                    emit(editor, before, Op::Cast(cast), ty, &[frozen])
                }
            };
            emit(editor, before, Op::Binary(BinaryOp::Mul), ty, &[product, factor])
        });
        emit(editor, before, Op::Binary(BinaryOp::Add), ty, &[sum, product])
    })
}

fn counter(editor: &mut Editor, within: Loop, ty: Type) -> Value {
    let phi = editor.insert_phi(within.header(), ty, b"", &[]);
    let step = NewInst::new(Op::Binary(BinaryOp::Add), ty, &[phi.into(), Const::int(ty, 1).into()]);
    let next = editor.insert(Position::Start(within.header()), step);
    let entry = |from: Block| (if within.contains(from) { next.into() } else { Const::int(ty, 0).into() }, from);
    editor.set_incoming(phi, &editor.predecessors(within.header()).map(entry).collect::<Vec<_>>());
    phi.into()
}
