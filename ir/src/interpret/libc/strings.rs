//! `<string.h>`, `<ctype.h>` and the conversions from text to numbers, in the "C" locale.

use super::Body;
use crate::interpret::Outcome;
use crate::interpret::machine::Machine;

const UNLIMITED: u64 = u64::MAX;

pub(super) fn find(name: &str) -> Option<Body> {
    Some(match name.trim_start_matches("__isoc23_") {
        "strlen" => |machine, &[text, ..]| Ok(machine.string(text, UNLIMITED)?.len() as u64),
        "strnlen" => |machine, &[text, most, ..]| Ok(machine.string(text, most)?.len() as u64),
        "strcmp" | "strcoll" => |machine, &[left, right, ..]| machine.compare(left, right, UNLIMITED, true),
        "strncmp" => |machine, &[left, right, most, ..]| machine.compare(left, right, most, true),
        "memcmp" | "bcmp" => |machine, &[left, right, size, ..]| machine.compare(left, right, size, false),
        "strcpy" => {
            |machine, &[to, from, ..]| machine.string(from, UNLIMITED).and_then(|text| machine.store_string(to, &text))
        }
        "strncpy" => |machine, &[to, from, size, ..]| {
            let text = machine.string(from, size)?;
            machine.fill(to, 0, size)?;
            machine.store_bytes(to, &text).map(|()| to)
        },
        "strcat" => |machine, &[to, from, ..]| machine.append(to, from, UNLIMITED),
        "strncat" => |machine, &[to, from, most, ..]| machine.append(to, from, most),
        "strdup" => |machine, &[text, ..]| machine.string(text, UNLIMITED).and_then(|text| machine.new_string(&text)),
        "strndup" => |machine, &[text, most, ..]| machine.string(text, most).and_then(|text| machine.new_string(&text)),
        "strchr" => |machine, &[text, wanted, ..]| {
            Ok(within(text, machine.string(text, UNLIMITED)?.iter().chain(&[0]).position(|&byte| byte == wanted as u8)))
        },
        "strrchr" => |machine, &[text, wanted, ..]| {
            Ok(within(text, memchr::memrchr(wanted as u8, &[machine.string(text, UNLIMITED)?, vec![0]].concat())))
        },
        "strstr" => |machine, &[text, wanted, ..]| {
            Ok(within(
                text,
                memchr::memmem::find(&machine.string(text, UNLIMITED)?, &machine.string(wanted, UNLIMITED)?),
            ))
        },
        "memchr" => |machine, &[start, wanted, size, ..]| {
            let before = machine.bytes_until(start, size, wanted as u8)?.len();
            Ok(within(start, Some(before).filter(|&before| (before as u64) < size)))
        },
        "strspn" => |machine, &[text, set, ..]| machine.span(text, set, true),
        "strcspn" => |machine, &[text, set, ..]| machine.span(text, set, false),
        "atoi" | "atol" | "atoll" => |machine, &[text, ..]| machine.parse_integer(text, 0, 10, i64::MAX as u64),
        "strtol" | "strtoll" => {
            |machine, &[text, end, base, ..]| machine.parse_integer(text, end, base as u32, i64::MAX as u64)
        }
        "strtoul" | "strtoull" => {
            |machine, &[text, end, base, ..]| machine.parse_integer(text, end, base as u32, u64::MAX)
        }
        "atof" => |machine, &[text, ..]| Ok(machine.parse_real(text, 0)?.to_bits()),
        "strtod" => |machine, &[text, end, ..]| Ok(machine.parse_real(text, end)?.to_bits()),
        "strtof" => |machine, &[text, end, ..]| Ok((machine.parse_real(text, end)? as f32).to_bits().into()),
        "toupper" => |_, &[code, ..]| Ok(u8::try_from(code).map_or(code, |byte| byte.to_ascii_uppercase().into())),
        "tolower" => |_, &[code, ..]| Ok(u8::try_from(code).map_or(code, |byte| byte.to_ascii_lowercase().into())),
        "isalpha" => |_, &[code, ..]| Ok(classes(code) & ALPHA),
        "isdigit" => |_, &[code, ..]| Ok(classes(code) & DIGIT),
        "isalnum" => |_, &[code, ..]| Ok(classes(code) & (ALPHA | DIGIT)),
        "isspace" => |_, &[code, ..]| Ok(classes(code) & SPACE),
        "isupper" => |_, &[code, ..]| Ok(classes(code) & UPPER),
        "islower" => |_, &[code, ..]| Ok(classes(code) & LOWER),
        // glibc's macros index these tables.
        "__ctype_b_loc" => |machine, _| machine.character_table("classes", 2, classes),
        "__ctype_toupper_loc" => |machine, _| {
            machine.character_table("upper", 4, |code| if classes(code) & LOWER != 0 { code - 32 } else { code })
        },
        "__ctype_tolower_loc" => |machine, _| {
            machine.character_table("lower", 4, |code| if classes(code) & UPPER != 0 { code + 32 } else { code })
        },
        _ => return None,
    })
}

const UPPER: u64 = 0x100;
const LOWER: u64 = 0x200;
const ALPHA: u64 = 0x400;
const DIGIT: u64 = 0x800;
const SPACE: u64 = 0x2000;

/// In the bits that glibc's headers test.
fn classes(code: u64) -> u64 {
    let Ok(byte) = u8::try_from(code) else { return 0 };
    let memberships = [
        (UPPER, byte.is_ascii_uppercase()),
        (LOWER, byte.is_ascii_lowercase()),
        (ALPHA, byte.is_ascii_alphabetic()),
        (DIGIT, byte.is_ascii_digit()),
        (0x1000, byte.is_ascii_hexdigit()),
        (SPACE, matches!(byte, b'\t'..=b'\r' | b' ')),
        (0x4000, byte.is_ascii_graphic() || byte == b' '),
        (0x8000, byte.is_ascii_graphic()),
        (1, matches!(byte, b'\t' | b' ')),
        (2, byte.is_ascii_control()),
        (4, byte.is_ascii_punctuation()),
        (8, byte.is_ascii_alphanumeric()),
    ];
    memberships.iter().filter(|class| class.1).map(|class| class.0).sum()
}

fn within(start: u64, offset: Option<usize>) -> u64 {
    offset.map_or(0, |offset| start + offset as u64)
}

impl Machine<'_> {
    fn bytes_until(&mut self, start: u64, most: u64, terminator: u8) -> Outcome<Vec<u8>> {
        let bytes = (0..most).map(|offset| self.load_number(start.wrapping_add(offset), 1).map(|byte| byte as u8));
        bytes.take_while(|byte| !matches!(byte, Ok(byte) if *byte == terminator)).collect()
    }

    pub(super) fn string(&mut self, start: u64, most: u64) -> Outcome<Vec<u8>> {
        self.bytes_until(start, most, 0)
    }

    pub(super) fn store_string(&mut self, to: u64, text: &[u8]) -> Outcome<u64> {
        self.store_bytes(to, &[text, &[0]].concat()).map(|()| to)
    }

    fn append(&mut self, to: u64, from: u64, most: u64) -> Outcome<u64> {
        let (length, text) = (self.string(to, UNLIMITED)?.len(), self.string(from, most)?);
        self.store_string(to + length as u64, &text).map(|_| to)
    }

    fn compare(&mut self, left: u64, right: u64, most: u64, stops_at_zero: bool) -> Outcome<u64> {
        for offset in 0..most {
            let (left, right) =
                (self.load_number(left.wrapping_add(offset), 1)?, self.load_number(right.wrapping_add(offset), 1)?);
            if left != right || stops_at_zero && left == 0 {
                return Ok(left.wrapping_sub(right));
            }
        }
        Ok(0)
    }

    fn span(&mut self, text: u64, set: u64, is_member: bool) -> Outcome<u64> {
        let (text, set) = (self.string(text, UNLIMITED)?, self.string(set, UNLIMITED)?);
        Ok(text.iter().take_while(|byte| set.contains(byte) == is_member).count() as u64)
    }

    /// The address of a pointer into a table for the codes from -128 to 255.
    fn character_table(&mut self, name: &'static str, size: usize, entry: fn(u64) -> u64) -> Outcome<u64> {
        self.library_variable(name, |machine| {
            let table: Vec<u8> =
                (-128..256i64).flat_map(|code| entry(code as u64).to_le_bytes().into_iter().take(size)).collect();
            Ok((machine.new_string(&table)? + 128 * size as u64).to_le_bytes().to_vec())
        })
    }

    /// The word at `start`, which may be a number, and its address after any white space.
    fn numeral(&mut self, mut start: u64) -> Outcome<(u64, String)> {
        while classes(self.load_number(start, 1)?) & SPACE != 0 {
            start += 1;
        }
        let bytes = (start..).map(|address| self.load_number(address, 1).map(|byte| char::from(byte as u8)));
        let word = bytes
            .take_while(|next| !matches!(next, Ok(next) if !next.is_ascii_alphanumeric() && !"+-.".contains(*next)));
        Ok((start, word.collect::<Outcome<_>>()?))
    }

    fn report_end(&mut self, place: u64, end: u64) -> Outcome {
        if place == 0 { Ok(()) } else { self.store_number(place, 8, end) }
    }

    fn parse_integer(&mut self, text: u64, end: u64, base: u32, most: u64) -> Outcome<u64> {
        let (start, word) = self.numeral(text)?;
        let (is_negative, unsigned) = (word.starts_with('-'), word.strip_prefix(['+', '-']).unwrap_or(&word));
        let after_prefix = unsigned
            .strip_prefix("0x")
            .or(unsigned.strip_prefix("0X"))
            .filter(|rest| rest.starts_with(|next: char| next.is_ascii_hexdigit()));
        let (base, digits) = match (base, after_prefix) {
            (0 | 16, Some(digits)) => (16, digits),
            (0, None) => (if unsigned.starts_with('0') { 8 } else { 10 }, unsigned),
            _ => (base.clamp(2, 36), unsigned),
        };
        let values: Vec<u32> = digits.chars().map_while(|digit| digit.to_digit(base)).collect();
        self.report_end(
            end,
            if values.is_empty() { text } else { start + (word.len() - digits.len() + values.len()) as u64 },
        )?;
        let magnitude =
            values.into_iter().fold(0u64, |sum, digit| sum.saturating_mul(base.into()).saturating_add(digit.into()));
        Ok(if is_negative { magnitude.min(most.saturating_add(1)).wrapping_neg() } else { magnitude.min(most) })
    }

    fn parse_real(&mut self, text: u64, end: u64) -> Outcome<f64> {
        let (start, word) = self.numeral(text)?;
        let longest =
            (1..=word.len()).rev().find_map(|length| Some((start + length as u64, word[..length].parse().ok()?)));
        let (after, value) = longest.unwrap_or((text, 0.0));
        self.report_end(end, after).map(|()| value)
    }
}
