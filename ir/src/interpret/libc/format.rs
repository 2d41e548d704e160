//! The `printf` family, and the other ways to write to a stream.

use super::{Body, REST};
use crate::interpret::machine::{Access, Machine};
use crate::interpret::{Ending, Outcome, end, floats, unsupported};
use crate::{FloatKind, Int, Type};

/// A width or precision beyond this counts as running out of memory.
const MAX_FIELD: usize = 1 << 20;

pub(super) fn find(name: &str) -> Option<Body> {
    Some(match name {
        "printf" => |machine, arguments| machine.print(0, arguments[0], arguments[REST]),
        "fprintf" => |machine, arguments| machine.print(arguments[0], arguments[1], arguments[REST]),
        "sprintf" => |machine, arguments| machine.print_into(arguments[0], u64::MAX, arguments[1], arguments[REST]),
        "snprintf" => {
            |machine, arguments| machine.print_into(arguments[0], arguments[1], arguments[2], arguments[REST])
        }
        "vprintf" => {
            |machine, &[format, list, ..]| machine.listed(list).and_then(|rest| machine.print(0, format, rest))
        }
        "vfprintf" => |machine, &[stream, format, list, ..]| {
            machine.listed(list).and_then(|rest| machine.print(stream, format, rest))
        },
        "vsprintf" => |machine, &[to, format, list, ..]| {
            machine.listed(list).and_then(|rest| machine.print_into(to, u64::MAX, format, rest))
        },
        "vsnprintf" => |machine, &[to, size, format, list, ..]| {
            machine.listed(list).and_then(|rest| machine.print_into(to, size, format, rest))
        },
        "puts" => |machine, &[text, ..]| {
            machine
                .string(text, u64::MAX)
                .and_then(|text| machine.write_stream(0, &[&text[..], b"\n"].concat()))
                .map(|()| 1)
        },
        "fputs" => |machine, &[text, stream, ..]| {
            machine.string(text, u64::MAX).and_then(|text| machine.write_stream(stream, &text)).map(|()| 1)
        },
        "putchar" | "putc" | "fputc" => {
            |machine, &[byte, stream, ..]| machine.write_stream(stream, &[byte as u8]).map(|()| byte)
        }
        "fwrite" => |machine, &[start, size, count, stream, ..]| {
            let total = size.saturating_mul(count);
            let bytes =
                machine.load_words(start, total, Access::Read)?.into_iter().flat_map(|word| word.bits.to_le_bytes());
            machine.write_stream(stream, &bytes.take(total as usize).collect::<Vec<_>>()).map(|()| count)
        },
        _ => return None,
    })
}

/// One `%` conversion.
#[derive(Default)]
struct Conversion {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// Of the argument, in bytes.
    size: u64,
    letter: u8,
}

impl Machine<'_> {
    /// The address of a `va_list`'s next argument.
    fn listed(&mut self, list: u64) -> Outcome<u64> {
        self.next_variable_argument(list, 0)
    }

    fn print(&mut self, stream: u64, format: u64, rest: u64) -> Outcome<u64> {
        let text = self.format(format, rest)?;
        self.write_stream(stream, &text).map(|()| text.len() as u64)
    }

    fn print_into(&mut self, to: u64, size: u64, format: u64, rest: u64) -> Outcome<u64> {
        let text = self.format(format, rest)?;
        if size > 0 {
            self.store_string(to, &text[..text.len().min(size as usize - 1)])?;
        }
        Ok(text.len() as u64)
    }

    fn take(&mut self, next: &mut u64, size: u64) -> Outcome<Int> {
        let bits = self.load_number(std::mem::replace(next, next.wrapping_add(8)), size)?;
        Ok(Int::new(8 * size as u32, bits.into()))
    }

    fn format(&mut self, format: u64, mut next: u64) -> Outcome<Vec<u8>> {
        let (format, mut text) = (self.string(format, u64::MAX)?, Vec::new());
        let mut rest = &format[..];
        while let Some(&byte) = rest.split_off_first() {
            if byte == b'%' {
                let conversion = self.conversion(&mut rest, &mut next)?;
                text.extend(self.convert(&conversion, &mut next)?);
            } else {
                text.push(byte);
            }
        }
        Ok(text)
    }

    fn conversion(&mut self, rest: &mut &[u8], next: &mut u64) -> Outcome<Conversion> {
        let mut run_of = |set: &[u8]| {
            rest.split_off(..rest.iter().take_while(|byte| set.contains(byte)).count()).unwrap_or_default()
        };
        let (mut flags, width, precision, length) =
            (run_of(b"-+ #0'").to_vec(), run_of(b"0123456789*"), run_of(b".0123456789*"), run_of(b"hlLjzt"));
        let mut number = |digits: &[u8]| match digits {
            b"*" => self.take(next, 4).map(|number| number.signed() as i64),
            _ => Ok(digits.iter().fold(0i64, |sum, digit| sum.saturating_mul(10).saturating_add((digit & 15).into()))),
        };
        let (width, precision) = (
            number(width)?,
            precision.get(1..).map(number).transpose()?.and_then(|precision| usize::try_from(precision).ok()),
        );
        flags.extend((width < 0).then_some(b'-'));
        let size = match length {
            b"hh" => 1,
            b"h" => 2,
            b"" => 4,
            b"L" => 16,
            _ => 8,
        };
        let conversion = Conversion {
            flags,
            width: width.unsigned_abs() as usize,
            precision,
            size,
            letter: *rest.split_off_first().unwrap_or(&0),
        };
        let is_too_wide =
            conversion.width > MAX_FIELD || conversion.letter != b's' && precision > Some(u16::MAX.into());
        if is_too_wide { end(Ending::Limit("memory")) } else { Ok(conversion) }
    }

    fn convert(&mut self, conversion: &Conversion, next: &mut u64) -> Outcome<Vec<u8>> {
        let &Conversion { precision, size, letter, .. } = conversion;
        Ok(match letter {
            b'%' => vec![b'%'],
            b'c' => conversion.padded("", &[self.take(next, 1)?.unsigned() as u8], false),
            b's' => {
                let start = self.take(next, 8)?.unsigned() as u64;
                conversion.padded("", &self.string(start, precision.map_or(u64::MAX, |most| most as u64))?, false)
            }
            b'p' => match self.take(next, 8)?.unsigned() as u64 {
                0 => conversion.padded("", b"(nil)", false),
                address => conversion.padded(
                    "0x",
                    format!("{:x}", self.comparable(crate::interpret::Word::new(address)).bits).as_bytes(),
                    false,
                ),
            },
            b'd' | b'i' | b'u' | b'x' | b'X' | b'o' => conversion.integer(self.take(next, size.min(8))?),
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' if size == 16 => {
                *next = next.wrapping_add(*next % 16);
                let (low, high) = (self.take(next, 8)?.unsigned(), self.take(next, 2)?.unsigned());
                conversion
                    .real(floats::to_double(Type::float(FloatKind::X86Fp80), Int::new(80, (high << 64 | low) as i128))?)
            }
            b'f' | b'F' | b'e' | b'E' | b'g' | b'G' => {
                conversion.real(f64::from_bits(self.take(next, 8)?.unsigned() as u64))
            }
            _ => return unsupported(format!("the printf conversion '%{}'", letter.escape_ascii())),
        })
    }
}

impl Conversion {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        [("-", is_negative), ("+", self.has(b'+')), (" ", self.has(b' '))]
            .iter()
            .find(|sign| sign.1)
            .map_or("", |sign| sign.0)
    }

    fn padded(&self, prefix: &str, body: &[u8], allows_zeros: bool) -> Vec<u8> {
        let (prefix, padding) = (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        let mut text = match (self.has(b'-'), allows_zeros && self.has(b'0')) {
            (true, _) => [prefix, body, &vec![b' '; padding]].concat(),
            (_, true) => [prefix, &vec![b'0'; padding], body].concat(),
            _ => [&vec![b' '; padding], prefix, body].concat(),
        };
        if self.letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }

    fn integer(&self, value: Int) -> Vec<u8> {
        let is_marked = self.has(b'#') && !value.is_zero();
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(value.signed() < 0), value.signed().unsigned_abs().to_string()),
            b'u' => ("", value.unsigned().to_string()),
            b'o' => (if is_marked { "0" } else { "" }, format!("{:o}", value.unsigned())),
            _ => (if is_marked { "0x" } else { "" }, format!("{:x}", value.unsigned())),
        };
        let digits = format!("{:0>least$}", digits.trim_start_matches('0'), least = self.precision.unwrap_or(1));
        self.padded(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn real(&self, value: f64) -> Vec<u8> {
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        let scientific = |decimals: usize| {
            let text = format!("{magnitude:.decimals$e}");
            text.split_once('e').map_or((String::new(), 0), |(digits, exponent)| {
                (digits.to_owned(), exponent.parse::<i64>().unwrap_or(0))
            })
        };
        let fixed =
            |decimals: usize| (format!("{magnitude:.decimals$}", decimals = decimals.min(u16::MAX.into())), None);
        let (mut digits, exponent) = match (self.letter.to_ascii_lowercase(), precision.max(1)) {
            _ if !value.is_finite() => {
                return self.padded(
                    self.sign(value.is_sign_negative()),
                    if value.is_nan() { b"nan" } else { b"inf" },
                    false,
                );
            }
            (b'f', _) => fixed(precision),
            (b'e', _) => (scientific(precision).0, Some(scientific(precision).1)),
            (_, significant) => match scientific(significant - 1) {
                (_, exponent) if (-4..significant as i64).contains(&exponent) => {
                    fixed((significant as i64 - 1 - exponent) as usize)
                }
                (digits, exponent) => (digits, Some(exponent)),
            },
        };
        if self.has(b'#') && !digits.contains('.') {
            digits.push('.');
        } else if !self.has(b'#') && self.letter.eq_ignore_ascii_case(&b'g') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        self.padded(self.sign(value.is_sign_negative()), digits.as_bytes(), true)
    }
}
