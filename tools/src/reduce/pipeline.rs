//! Reductions of the pipeline.

use mini_pm::{Pass, Pipeline};

use super::case::Picker;
use crate::command_text::elements;

pub(super) fn drop_passes(passes: &[String], picker: &mut Picker) -> Option<Vec<String>> {
    let dropped = picker.pick(0..passes.len())?;
    let kept = passes.iter().enumerate().filter(|(index, _)| dropped.binary_search(index).is_err());
    Some(kept.map(|(_, pass)| pass.clone()).collect())
}

/// Replaces groups such as `function(...)` and `default<O2>` with their passes, which can then be dropped singly.
pub(super) fn open_groups(passes: &[String], picker: &mut Picker) -> Option<Vec<String>> {
    let groups = passes.iter().enumerate().filter_map(|(index, element)| Some((index, contents(element)?)));
    let mut opened = passes.to_vec();
    for (index, contents) in picker.pick(groups)?.into_iter().rev() {
        opened.splice(index..=index, contents);
    }
    Some(opened)
}

fn contents(element: &str) -> Option<Vec<String>> {
    if let Some((adaptor, inside)) = element.strip_suffix(')').and_then(|group| group.split_once('(')) {
        let count = adaptor.strip_prefix("repeat<").and_then(|count| count.trim_end_matches('>').trim().parse().ok());
        return Some(std::iter::repeat_n(elements(inside), count.unwrap_or(1)).flatten().collect());
    }
    let steps = elements(&Pipeline::parse(element).ok()?.to_string());
    // A loop pass comes with the passes that prepare its loops, but is no group.
    (Pass::named(element.split('<').next()?).is_none() && steps != [element]).then_some(steps)
}
