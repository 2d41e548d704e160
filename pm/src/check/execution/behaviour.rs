//! Whether one run refines another: the same events in the same order, and the same result, wherever the original's
//! are defined.

use mini_ir::interpret::{Change, Ending, Event, Trace, Word};
use mini_ir::{GlobalId, Inst, Module};

use super::Difference;
use crate::check::BEHAVIOUR;

fn all_refine(actual: &[Word], expected: &[Word]) -> bool {
    actual.len() == expected.len() && actual.iter().zip(expected).all(|(actual, &expected)| actual.refines(expected))
}

fn described(event: &Event) -> String {
    format!("{} ({})", event.what, Word::list(&event.values))
}

pub(super) fn compare(module: &Module, expected: &Trace, actual: &Trace, only_public: bool) -> Result<(), Difference> {
    let differs = |place: Option<(GlobalId, Inst)>, text: String| {
        let text = place
            .map_or(text.clone(), |(function, inst)| format!("in {}, {text}", module.describe_place(function, inst)));
        Err(Difference { check: BEHAVIOUR, function: place.map(|place| place.0), text })
    };
    let counts = |change: &&Change| !only_public || is_public(module, &change.object);
    let memory_difference = |expected: &[Change], actual: &[Change]| {
        first_difference(expected.iter().filter(counts), actual.iter().filter(counts))
    };

    for (wanted, event) in expected.events.iter().zip(&actual.events) {
        if event.what != wanted.what || !all_refine(&event.values, &wanted.values) {
            return differs(
                Some(event.place),
                format!("there is {}, which should be {}", described(event), described(wanted)),
            );
        } else if let Some(text) =
            wanted.memory.as_ref().zip(event.memory.as_ref()).and_then(|(wanted, seen)| memory_difference(wanted, seen))
        {
            return differs(Some(event.place), format!("at {}, {text}", event.what));
        }
    }
    let common = expected.output.iter().zip(&actual.output).take_while(|(expected, actual)| expected == actual).count();
    let excerpt =
        |output: &[u8]| format!("\"{}\"", output[common..].iter().take(40).copied().collect::<Vec<_>>().escape_ascii());
    let (was_cut, is_cut) = (matches!(expected.ending, Ending::Limit(_)), matches!(actual.ending, Ending::Limit(_)));
    let is_behind = actual.events.len() < expected.events.len() || common < expected.output.len();
    let ends_alike = match (&expected.ending, &actual.ending) {
        // Of a run that was cut short, only the beginning is known.
        _ if was_cut => is_cut || !is_behind,
        (Ending::Returned(expected), Ending::Returned(actual)) => all_refine(actual, expected),
        (expected, actual) => expected == actual,
    };
    if !ends_alike && !was_cut {
        return differs(actual.place, format!("it {}, but the original {}", actual.ending, expected.ending));
    } else if common < expected.output.len() && (common < actual.output.len() || !is_cut)
        || common < actual.output.len() && !was_cut
    {
        return differs(
            None,
            format!(
                "from byte {common} it prints {}, but the original prints {}",
                excerpt(&actual.output),
                excerpt(&expected.output)
            ),
        );
    }
    match (expected.events.get(actual.events.len()), actual.events.get(expected.events.len())) {
        (Some(missing), _) if !is_cut => {
            differs(actual.place, format!("it {} without {}", actual.ending, described(missing)))
        }
        (_, Some(extra)) if !was_cut => {
            differs(Some(extra.place), format!("there is {}, which the original lacks", described(extra)))
        }
        _ if !matches!(expected.ending, Ending::Returned(_)) => Ok(()),
        _ => memory_difference(&expected.memory, &actual.memory)
            .map_or(Ok(()), |text| differs(None, format!("on return, {text}"))),
    }
}

/// Whether a [`Change`]'s object is a buffer or a global that other modules can name.
fn is_public(module: &Module, object: &str) -> bool {
    let Some(name) = object.strip_prefix('@') else { return true };
    module.context.globals.values().any(|global| !global.linkage.is_local() && global.name.to_string() == name)
}

/// What one list lacks has its initial value there.
fn first_difference<'a>(
    expected: impl Iterator<Item = &'a Change>,
    actual: impl Iterator<Item = &'a Change>,
) -> Option<String> {
    let mut both = std::collections::BTreeMap::new();
    for (side, change) in expected.map(|change| (0, change)).chain(actual.map(|change| (1, change))) {
        both.entry((&change.object, change.offset)).or_insert([change.initial; 2])[side] = change.value;
    }
    let ((object, offset), [expected, actual]) =
        both.into_iter().find(|(_, [expected, actual])| !actual.refines(*expected))?;
    Some(format!("the word at {object} + {offset} is {actual}, should be {expected}"))
}
