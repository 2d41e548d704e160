//! Mutations of text. Most swap a word for one of its kind, so that a fair share of the mutants is still valid.

use fastrand::Rng;

/// Words that can often stand for each other.
const KINDS: [&str; 12] = [
    "i1 i7 i8 i16 i32 i64 i65 i128 i256 float double ptr <2_x_i32> <vscale_x_2_x_i64> {i32,i8} [2_x_i8] ptr_addrspace(1)",
    "0 1 -1 2 7 8 31 32 63 64 127 -128 255 65536 2147483647 -2147483648 4294967295 9223372036854775807 \
     -9223372036854775808 18446744073709551615 undef poison zeroinitializer",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor add_nsw add_nuw sub_nuw shl_nuw ashr_exact or_disjoint",
    "fadd fsub fmul fdiv frem fadd_fast",
    "eq ne slt sle sgt sge ult ule ugt uge samesign_ult",
    "zext sext zext_nneg trunc trunc_nuw bitcast ptrtoint inttoptr",
    "load load_volatile",
    "store store_volatile",
    "true false undef poison",
    "call tail_call musttail_call notail_call",
    "internal private weak linkonce_odr available_externally",
    "nounwind willreturn mustprogress convergent returns_twice noreturn noduplicate speculatable alwaysinline",
];
const MAX_MUTATIONS: usize = 4;

pub(crate) struct Mutator<'a> {
    samples: Vec<Vec<&'a str>>,
    kinds: Vec<Vec<String>>,
}

/// Splits text into words, which include their sigils, and single other characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-._%@!#".contains(c)).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word.max(first.len_utf8()));
        tokens.push(token);
    }
    tokens
}

fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> &'a T {
    &items[random.usize(..items.len())]
}

/// The line that the token `at` is in.
fn line_around(tokens: &[&str], at: usize) -> std::ops::Range<usize> {
    let start = tokens[..at].iter().rposition(|&token| token == "\n").map_or(0, |end| end + 1);
    start..tokens[at..].iter().position(|&token| token == "\n").map_or(tokens.len(), |end| at + end + 1)
}

impl<'a> Mutator<'a> {
    pub(crate) fn new(samples: &'a [String]) -> Self {
        let kind = |words: &&str| words.split_whitespace().map(|word| word.replace('_', " ")).collect();
        let samples = samples.iter().map(|text| tokens(text)).filter(|tokens| !tokens.is_empty()).collect();
        Self { samples, kinds: KINDS.iter().map(kind).collect() }
    }

    pub(crate) fn mutant(&self, random: &mut Rng) -> Vec<u8> {
        let mut tokens: Vec<&str> = pick(&self.samples, random).clone();
        for _ in 0..random.usize(1..=MAX_MUTATIONS).min(random.usize(1..=MAX_MUTATIONS)) {
            self.mutate(&mut tokens, random);
            tokens.extend(tokens.is_empty().then_some(" "));
        }
        let mut bytes = tokens.concat().into_bytes();
        let at = random.usize(..bytes.len());
        match random.u8(..40) {
            0 => bytes[at] = random.u8(..),
            1 => bytes.truncate(at),
            _ => {}
        }
        bytes
    }

    fn kind_of(&self, token: &str) -> Option<&[String]> {
        let token = if token.parse::<i128>().is_ok() { "0" } else { token };
        self.kinds.iter().find(|kind| kind.iter().any(|word| word == token)).map(Vec::as_slice)
    }

    fn mutate<'t>(&'t self, tokens: &mut Vec<&'t str>, random: &mut Rng) {
        let (at, donor) = (random.usize(..tokens.len()), pick(&self.samples, random));
        let line = line_around(tokens, at);
        let next = |tokens: &[&str], wanted: &dyn Fn(&str) -> bool| {
            (at..tokens.len()).chain(0..at).find(|&at| wanted(tokens[at]))
        };
        match random.u8(..16) {
            // One word, or that word everywhere, becomes another of its kind.
            choice @ 0..7 => {
                let Some(at) = next(tokens, &|token| self.kind_of(token).is_some()) else { return };
                let (old, kind) = (tokens[at], self.kind_of(tokens[at]).unwrap_or_default());
                let (new, places) = (pick(kind, random), if choice < 4 { at..at + 1 } else { 0..tokens.len() });
                tokens[places].iter_mut().filter(|token| **token == old).for_each(|token| *token = new);
            }
            // A name becomes one nearby.
            7..11 => {
                let Some(at) = next(tokens, &|token| token.starts_with(['%', '@', '!'])) else { return };
                let nearby = &tokens[at.saturating_sub(100)..tokens.len().min(at + 100)];
                let names: Vec<&str> =
                    nearby.iter().copied().filter(|token| token.starts_with(&tokens[at][..1])).collect();
                tokens[at] = names[random.usize(..names.len())];
            }
            11 => _ = tokens.drain(line),
            12 => {
                let moved: Vec<&str> = tokens.drain(line.clone()).collect();
                let to =
                    line_around(tokens, (line.start + random.usize(..120)).saturating_sub(60).min(tokens.len())).start;
                tokens.splice(to..to, moved);
            }
            13 => {
                let foreign = &donor[line_around(donor, random.usize(..donor.len()))];
                tokens.splice(line.start..line.start, foreign.iter().copied());
            }
            14 => tokens[at] = donor[random.usize(..donor.len())],
            _ => _ = tokens.remove(at),
        }
    }
}
