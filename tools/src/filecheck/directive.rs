//! Reading a test, and the patterns and definitions of the command line, into directives.

use super::cursor::{Cursor, Parsed};
use super::near_miss::NearMisses;
use super::numeric::Numeric;
use super::pattern::Pattern;
use super::report::Place;
use super::scan::{Found, Kind, Scanner, is_word_byte};
use super::variables::{Declarations, Sort, Variables};
use super::{Invalid, Options, spacing};

pub(super) struct Directive<'a> {
    /// As it is written, such as `CHECK-NEXT`.
    pub(super) name: &'a [u8],
    pub(super) kind: Kind,
    pub(super) pattern: Pattern<'a>,
    /// Where the pattern begins.
    pub(super) place: Place<'a>,
}

pub(super) struct Checks<'a> {
    pub(super) directives: Vec<Directive<'a>>,
    pub(super) implicit_nots: Vec<Directive<'a>>,
    pub(super) variables: Variables<'a>,
}

/// `test` is the start of the test.
pub(super) fn read<'a>(test: Place<'a>, options: &'a Options) -> Result<Checks<'a>, Invalid<'a>> {
    let scanner = Scanner::new(options);
    check_prefixes(&scanner)?;
    let mut reader = Reader { options, declarations: Declarations::default() };
    let (mut variables, mut implicit_nots) = (Variables::default(), Vec::new());
    for definition in &options.definitions {
        let place = Place::on_command_line(definition);
        reader.define(Cursor::new(place.text, 0), &mut variables).map_err(Invalid::within(place))?;
    }
    for place in options.implicit_check_not.iter().map(|pattern| Place::on_command_line(pattern)) {
        let (name, pattern) = (Cursor::new(b"--implicit-check-not", 0), Cursor::new(place.text, 0));
        let found = Found { name, prefix: "", kind: Kind::Not, is_literal: false, pattern };
        implicit_nots.push(reader.directive(&found, 0, place).map_err(Invalid::within(place))?);
    }

    let (directives, unused) = reader.directives(test, &scanner).map_err(Invalid::within(test))?;
    let needs_none = options.prefixes.is_empty() && !implicit_nots.is_empty();
    if !unused.is_empty() && !needs_none && (directives.is_empty() || !options.allow_unused_prefixes) {
        return Err(Invalid {
            place: Some(test),
            message: format!("no directive begins with '{}:'", unused.join(":' or '")),
        });
    }
    Ok(Checks { directives, implicit_nots, variables })
}

/// The column and the prefix of the directive on each line that has one.
pub(crate) fn locate_directives<'a>(lines: &[&'a [u8]], options: &'a Options) -> Vec<Option<(usize, &'a str)>> {
    let scanner = Scanner::new(options);
    let locate = |line: &&'a [u8]| {
        scanner.directive(Cursor::new(line, 0)).ok()?.map(|found| (found.name.offset(), found.prefix))
    };
    lines.iter().map(locate).collect()
}

/// With their numbers. A lone carriage return ends a line too, but does not count as one.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, Cursor<'_>)> {
    let (mut start, mut number) = (0, 1);
    memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]).map(move |end| {
        let line = (number, Cursor::new(&text[start..end], start));
        (start, number) = (end + 1, number + usize::from(text.get(end) == Some(&b'\n')));
        line
    })
}

fn check_prefixes(scanner: &Scanner) -> Result<(), Invalid<'static>> {
    let all = [&scanner.prefixes[..], &scanner.comment_prefixes].concat();
    for (index, prefix) in all.iter().enumerate() {
        let message = if prefix.is_empty() || !prefix.bytes().all(is_word_byte) {
            format!("the prefix '{prefix}' must be made of letters, digits, '-' and '_'")
        } else if all[..index].contains(prefix) {
            format!("the prefix '{prefix}' occurs twice among the check and comment prefixes")
        } else {
            continue;
        };
        return Err(Invalid { place: None, message });
    }
    Ok(())
}

struct Reader<'a> {
    options: &'a Options,
    declarations: Declarations<'a>,
}

impl<'a> Reader<'a> {
    /// `NAME=TEXT`, or `#FORMAT,NAME=EXPRESSION`.
    fn define(&mut self, mut text: Cursor<'a>, variables: &mut Variables<'a>) -> Parsed<()> {
        let start = text;
        if text.eat("#") {
            let Numeric { defines: Some(name), expression: Some(expression), .. } =
                Numeric::parse(text, "=", 0, &mut self.declarations)?
            else {
                return start.fail("expected #NAME=EXPRESSION");
            };
            variables.numbers.insert(name, expression.evaluate(variables).or_else(|message| start.fail(message))?);
            return Ok(());
        }
        let name = text.name()?;
        if !text.eat("=") {
            return text.fail("expected NAME=TEXT");
        }
        variables.texts.insert(name, text.rest());
        self.declarations.declare(name, Sort::Text, start)
    }

    /// Also returns the prefixes that no directive has.
    fn directives(&mut self, test: Place<'a>, scanner: &Scanner<'a>) -> Parsed<(Vec<Directive<'a>>, Vec<&'a str>)> {
        let near_misses = NearMisses::new(test.text, scanner);
        let (mut directives, mut unused, mut has_match) = (Vec::new(), scanner.prefixes.clone(), false);
        for (number, line) in lines(test.text) {
            match scanner.directive(line)? {
                Some(found) => {
                    if matches!(found.kind, Kind::Next | Kind::Same | Kind::Empty) && !has_match {
                        return found.name.fail(format!("this needs an earlier '{}:' to follow", found.prefix));
                    }
                    has_match |= !matches!(found.kind, Kind::Not | Kind::Dag);
                    unused.retain(|prefix| *prefix != found.prefix);
                    directives.push(self.directive(&found, number, test)?);
                }
                None if self.options.allow_near_misses => {}
                None => near_misses.refuse(line)?,
            }
        }
        Ok((directives, unused))
    }

    fn directive(&mut self, found: &Found<'a>, line: usize, source: Place<'a>) -> Parsed<Directive<'a>> {
        let (Found { name, kind, is_literal, pattern: mut text, .. }, options) = (*found, self.options);
        if !(options.strict_whitespace && options.match_full_lines) {
            text.drop_final_blanks();
            // A pattern on the command line keeps its leading blanks.
            if !found.prefix.is_empty() {
                text.skip_blanks();
            }
        }
        let pattern = match kind {
            Kind::Empty if text.is_empty() => Pattern::empty_line(),
            Kind::Empty => return text.fail("-EMPTY takes no pattern"),
            _ if text.is_empty() => return text.fail("the pattern is missing"),
            _ if is_literal => Pattern::literal(spacing::plain(text.rest(), options.strict_whitespace)),
            _ => match Pattern::parse(text, line, &mut self.declarations, options)? {
                pattern if options.match_full_lines && kind != Kind::Not => {
                    pattern.on_full_line(options.strict_whitespace)
                }
                pattern => pattern,
            },
        };
        if kind == Kind::Label && pattern.has_variables() {
            return text.fail("a label is matched ahead of its turn, so it cannot define or use a variable");
        }
        Ok(Directive { name: name.rest(), kind, pattern, place: source.at(text.offset()) })
    }
}
