//! Enums whose variants are words of the IR's text, so that reader and writer share one spelling.

macro_rules! keywords {
    ($(#[$meta:meta])* $visibility:vis enum $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant),*
        }

        impl $name {
            /// The word that stands for this in IR text.
            #[inline]
            pub const fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),*
                }
            }

            /// As [`Self::keyword`], filled up with zeros, and with its length.
            #[inline]
            pub fn padded(self) -> &'static ([u8; 32], usize) {
                static WORDS: &[([u8; 32], usize)] = &[$($crate::keyword::pad($text)),*];
                &WORDS[self as usize]
            }

            /// The inverse of [`Self::keyword`].
            pub fn from_keyword(word: &[u8]) -> Option<Self> {
                $(if word == $text.as_bytes() {
                    return Some(Self::$variant);
                })*
                None
            }
        }
    };
}

pub(crate) use keywords;

pub(crate) const fn pad(word: &str) -> ([u8; 32], usize) {
    let mut padded = [0; 32];
    padded.split_at_mut(word.len()).0.copy_from_slice(word.as_bytes());
    (padded, word.len())
}
