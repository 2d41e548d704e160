//! The driver of `docs/writing-a-pass.md`.

include!(concat!(env!("OUT_DIR"), "/main.rs"));
