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
