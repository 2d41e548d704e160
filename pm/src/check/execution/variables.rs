//! Whether every variable that is available at a stop has the value that it had there in the original.

use mini_ir::interpret::{Reading, Stop, Trace, Word};
use mini_ir::metadata::schema::Key;
use mini_ir::metadata::{Md, MdOperand, Metadata};
use mini_ir::{Int, Module, Site};

use super::{Difference, stops};
use crate::check::VARIABLES;

/// Returns how many readings were compared.
pub(super) fn compare(module: &Module, expected: &Trace, actual: &Trace) -> Result<usize, Difference> {
    let mut compared = 0;
    for (stop, original) in stops::matched(&expected.stops, &actual.stops) {
        for reading in &stop.readings {
            // A macro can declare two variables that nothing tells apart; then either may be meant.
            let mut namesakes = original.readings.iter().filter(|other| other.key == reading.key).peekable();
            let Some(&wanted) = namesakes.peek() else { continue };
            if !namesakes.any(|other| agrees(reading, other)) {
                return Err(wrong_value(module, stop, reading, wanted));
            }
            compared += usize::from(wanted.words.iter().any(|(word, available)| available & !word.undefined != 0));
        }
    }
    Ok(compared)
}

/// Leaves out the readings that come out otherwise in `other`, the same run with other garbage in the registers.
pub(super) fn without_garbage(trace: &Trace, mut other: Trace) -> Trace {
    for (stop, other) in trace.stops.iter().zip(&mut other.stops) {
        other
            .readings
            .retain(|reading| stop.readings.iter().any(|it| it.key == reading.key && it.words == reading.words));
    }
    other
}

fn agrees(reading: &Reading, original: &Reading) -> bool {
    reading.words.iter().zip(&original.words).all(|(&(word, available), &(wanted, was_available))| {
        // Only a whole address can be told to be the same object's.
        let is_part_of_address = available != was_available && (word.is_address() || wanted.is_address());
        is_part_of_address
            || word.refines(Word { undefined: wanted.undefined | !(available & was_available), ..wanted })
    })
}

fn wrong_value(module: &Module, stop: &Stop, reading: &Reading, wanted: &Reading) -> Difference {
    let ((id, inst), metadata) = (stop.place, &module.context.metadata);
    let name = metadata
        .field(reading.variable, Key::Name)
        .as_text()
        .map_or("an unnamed variable".into(), |name| name.to_string());
    let record = module
        .body_of(id)
        .and_then(|function| function.site_text(&module.context, Site::Record(reading.record)))
        .unwrap_or_default();
    let [shown, wanted] = [reading, wanted].map(|value| spelled(metadata, reading.variable, value));
    let text =
        format!("in {}, {name} is {shown}, should be {wanted}\n  record: {record}", module.describe_place(id, inst));
    Difference { check: VARIABLES, function: Some(id), text }
}

fn spelled(metadata: &Metadata, variable: Md, reading: &Reading) -> String {
    let encoding = metadata
        .types_behind(variable)
        .map(|ty| metadata.field(ty, Key::Encoding))
        .find(|&encoding| encoding != MdOperand::Null);
    let is_signed = matches!(encoding, Some(MdOperand::Word(word)) if word.bytes().starts_with(b"DW_ATE_signed"));
    let word = |&(word, available): &(Word, u64)| match available {
        0 => "<unavailable>".to_owned(),
        _ if is_signed && word.undefined == 0 && !word.is_address() => {
            Int::new(available.bit_width(), word.bits.into()).signed().to_string()
        }
        _ => word.to_string(),
    };
    let words: Vec<String> = reading.words.iter().map(word).collect();
    if words.len() == 1 { words.concat() } else { format!("{{{}}}", words.join(", ")) }
}
