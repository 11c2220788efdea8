//! The Solidity parser ends on any text, and points only into it.

#![no_main]

use ferrosol_source::FileId;
use ferrosol_syntax::Target;
use ferrosol_target::{EvmVersion, Release};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (arena, target) = (
        bumpalo_herd::Herd::new(),
        Target {
            release: Release::LATEST,
            evm_version: EvmVersion::Osaka,
        },
    );
    let parsed = ferrosol_syntax::parse(&arena.get(), FileId::new(0), text, target);
    assert!(parsed.diagnostics.iter().all(|it| it.span.is_none()
        || it.span.is_whole_file()
        || text.as_bytes().get(it.span.range()).is_some()));
});
