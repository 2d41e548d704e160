//! Where a word, a number or a string ends, found for many bytes at once.
//!
//! A loop over the bytes would mispredict its exit for nearly every name.

use wide::u8x16;

/// Whether each byte can be part of a word or of an unquoted name.
const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    IN_WORD[byte as usize]
}

/// The place of the first byte whose lane `marks` sets.
#[inline(always)]
fn find(text: &[u8], marks: impl Fn(u8x16) -> u8x16) -> Option<usize> {
    let first_mark = |chunk: [u8; 16]| marks(u8x16::from_array(chunk)).to_bitmask().trailing_zeros() as usize;
    let mut rest = text;
    while let Some((&chunk, later)) = rest.split_first_chunk() {
        match first_mark(chunk) {
            lane @ ..16 => return Some(text.len() - rest.len() + lane),
            _ => rest = later,
        }
    }
    // What the last chunk shares with the one before it has no mark.
    let place = match text.last_chunk() {
        Some(&last) => text.len() - 16 + first_mark(last),
        None => first_mark(padded(text)),
    };
    (place < text.len()).then_some(place)
}

#[cold]
fn padded<const N: usize>(tail: &[u8]) -> [u8; N] {
    let mut chunk = [0; N];
    chunk[..tail.len()].copy_from_slice(tail);
    chunk
}

/// Like `memchr`, for several bytes, and quick to start.
#[inline(always)]
pub(super) fn find_any<const N: usize>(text: &[u8], wanted: [u8; N]) -> Option<usize> {
    find(text, |bytes| any_of(bytes, wanted))
}

#[inline(always)]
fn any_of<const N: usize>(bytes: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.iter().fold(u8x16::ZERO, |hits, &byte| hits | bytes.simd_eq(u8x16::splat(byte)))
}

/// How many bytes at the start of `text` satisfy [`is_word_byte`].
#[inline(always)]
pub(crate) fn word_length(text: &[u8]) -> usize {
    find(text, |bytes| !(plain(bytes) | any_of(bytes, *b"$"))).unwrap_or(text.len())
}

/// As [`word_length`], up to any `$`, which LLVM reads in a name but quotes when it writes one.
#[inline(always)]
pub(crate) fn plain_length(text: &[u8]) -> usize {
    find(text, |bytes| !plain(bytes)).unwrap_or(text.len())
}

#[inline(always)]
fn plain(bytes: u8x16) -> u8x16 {
    let within = |bytes: u8x16, low: u8, high: u8| {
        let offsets = bytes - u8x16::splat(low);
        offsets.min(u8x16::splat(high - low)).simd_eq(offsets)
    };
    let letters = within(bytes | u8x16::splat(b'a' - b'A'), b'a', b'z');
    (letters | within(bytes, b'-', b'9') | any_of(bytes, *b"_")) & !any_of(bytes, *b"/")
}

/// How many bytes at the start of `text` are white space.
#[inline(always)]
pub(super) fn space_length(text: &[u8]) -> usize {
    find(text, |bytes| !any_of(bytes, *b" \n\t\r")).unwrap_or(text.len())
}

/// The value and length of the word at the start of `text`, if it is one to seven digits.
#[inline(always)]
pub(super) fn short_decimal(text: &[u8]) -> Option<(u32, usize)> {
    const ONES: u64 = u64::MAX / 0xff;
    let bytes = u64::from_le_bytes(text.first_chunk().copied().unwrap_or_else(|| padded(text)));
    let digits = bytes ^ (ONES * u64::from(b'0'));
    let above_nine = (digits.wrapping_add(ONES * (0x80 - 10)) | digits) & (ONES * 0x80);
    let length = above_nine.trailing_zeros() / 8;
    if !(1..8).contains(&length) || is_word_byte((bytes >> (8 * length)) as u8) {
        return None;
    }
    // Each multiplication joins neighbouring lanes: digits into pairs, pairs into fours, and those into the number.
    let pairs = ((digits << (64 - 8 * length)).wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, length as usize))
}

/// Takes `prefix` and a [`short_decimal`] off `text`, if it begins with them.
#[inline(always)]
pub(super) fn number_after(prefix: &str, text: &mut &[u8]) -> Option<u32> {
    let digits = text.strip_prefix(prefix.as_bytes())?;
    let (number, length) = short_decimal(digits)?;
    *text = &digits[length..];
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Words of every length up to two chunks, ended by every byte, with and without text after that.
    fn samples(pattern: &[u8]) -> impl Iterator<Item = Vec<u8>> {
        let words = (0..34).map(|length| pattern.iter().copied().cycle().take(length).collect::<Vec<u8>>());
        let ended = |word: Vec<u8>| (0..=255).map(move |end| [&word[..], &[end]].concat());
        words.flat_map(ended).flat_map(|text| [[&text[..], b"1 and so on, at length"].concat(), text])
    }

    #[test]
    fn words_and_searches_agree_with_a_loop() {
        for text in samples(b"aZ-9$._zA0") {
            assert_eq!(word_length(&text), text.iter().take_while(|&&byte| is_word_byte(byte)).count());
            assert_eq!(find_any(&text, [b'"', 0]), text.iter().position(|&byte| byte == b'"' || byte == 0));
        }
    }

    #[test]
    fn decimals_agree_with_the_standard_library() {
        for text in samples(b"9081726354").chain(samples(b"09")) {
            let word = str::from_utf8(&text[..word_length(&text)]).unwrap();
            let expected = word.parse().ok().filter(|_| word.len() < 8).map(|value| (value, word.len()));
            assert_eq!(short_decimal(&text), expected, "{word}");
        }
    }
}
