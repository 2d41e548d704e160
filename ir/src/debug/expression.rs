//! `!DIExpression`: a program for the debugger's stack machine.

use super::dwarf;

/// The bits of a variable that a record describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub offset: u64,
    pub width: u64,
}

impl Fragment {
    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.width)
    }

    /// `None` stands for the whole variable.
    pub fn overlap(first: Option<Self>, second: Option<Self>) -> bool {
        first.zip(second).is_none_or(|(first, second)| first.offset < second.end() && second.offset < first.end())
    }

    /// Whether every bit of `inner` is in `outer`.
    pub(super) fn covers(outer: Option<Self>, inner: Option<Self>) -> bool {
        outer.is_none_or(|outer| inner.is_some_and(|inner| outer.offset <= inner.offset && inner.end() <= outer.end()))
    }
}

/// Operations and their arguments in one array. Every operation is known and has its arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expression(Box<[u64]>);

/// Splits words into operations, each with its arguments.
pub(crate) fn operations(mut words: &[u64]) -> impl Iterator<Item = &[u64]> + Clone {
    std::iter::from_fn(move || {
        let (_, arguments) = dwarf::describe(*words.first()?)?;
        words.split_off(..=arguments)
    })
}

impl Expression {
    /// Checks words from the input.
    pub fn new(words: &[u64]) -> Result<Self, &'static str> {
        let mut rest = words.len();
        for operation in operations(words) {
            rest -= operation.len();
            match operation[0] {
                dwarf::FRAGMENT if rest > 0 => return Err("DW_OP_LLVM_fragment must come last"),
                dwarf::STACK_VALUE if rest > 0 && words[words.len() - rest] != dwarf::FRAGMENT => {
                    return Err("only DW_OP_LLVM_fragment may follow DW_OP_stack_value");
                }
                _ => {}
            }
        }
        if rest == 0 { Ok(Self(words.into())) } else { Err("an operation is unknown or lacks an argument") }
    }

    /// `body`, which must be well-formed, for one fragment of a variable or for all of it.
    pub(crate) fn of(body: &[u64], fragment: Option<Fragment>) -> Self {
        match fragment {
            Some(Fragment { offset, width }) => Self([body, &[dwarf::FRAGMENT, offset, width]].concat().into()),
            None => Self(body.into()),
        }
    }

    /// Each operation followed by its arguments.
    pub fn operations(&self) -> impl Iterator<Item = &[u64]> + Clone {
        operations(&self.0)
    }

    #[inline]
    pub fn fragment(&self) -> Option<Fragment> {
        match *self.0 {
            [.., dwarf::FRAGMENT, offset, width] if self.operations().last()?.len() == 3 => {
                Some(Fragment { offset, width })
            }
            _ => None,
        }
    }

    /// Everything before the fragment.
    pub fn body(&self) -> &[u64] {
        &self.0[..self.0.len() - self.fragment().map_or(0, |_| 3)]
    }

    pub fn contains(&self, operation: u64) -> bool {
        self.operations().any(|other| other[0] == operation)
    }
}
