//! The parts of the language that came after 0.8.0.
//!
//! When ferrosol stands in for an older release, it refuses what that release lacks, so that a project which builds
//! with ferrosol also builds with the solc that it pins. A file in the next language may use everything.

use ferrosol_target::Release;

/// A part of the language, with the first release that has it.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    pub since: Release,
    /// The subject of a sentence.
    name: &'static str,
}

impl Feature {
    pub const CATCH_PANIC: Feature = Feature::new(2, "`catch Panic`");
    pub const CUSTOM_TAGS: Feature = Feature::new(2, "A `@custom` tag");
    pub const CONCAT: Feature = Feature::new(4, "`concat`");
    pub const CUSTOM_ERRORS: Feature = Feature::new(4, "A custom error");
    pub const BYTES_TO_FIXED_BYTES: Feature =
        Feature::new(5, "A conversion from `bytes` to `bytesN`");
    pub const BASE_FEE: Feature = Feature::new(7, "`block.basefee`");
    pub const ENUM_BOUNDS: Feature = Feature::new(8, "`type` of an enum");
    pub const VALUE_TYPES: Feature = Feature::new(8, "A user-defined value type");
    pub const ENCODE_CALL: Feature = Feature::new(11, "`abi.encodeCall`");
    pub const EXTERNAL_FUNCTION_EQUALITY: Feature =
        Feature::new(12, "Comparing external functions");
    pub const ASSEMBLY_FLAGS: Feature = Feature::new(13, "A flag of `assembly`");
    pub const USING_AT_FILE_LEVEL: Feature = Feature::new(13, "`using` outside a contract");
    pub const USING_LISTS: Feature = Feature::new(13, "`using` with a list of functions");
    pub const EVENT_SELECTORS: Feature = Feature::new(15, "The `selector` of an event");
    pub const NAMES_IN_MAPPINGS: Feature = Feature::new(18, "A name in a mapping type");
    pub const PREVRANDAO: Feature = Feature::new(18, "`block.prevrandao`");
    pub const OPERATORS: Feature = Feature::new(19, "A user-defined operator");
    pub const TYPE_DOCUMENTATION: Feature = Feature::new(20, "NatSpec of a struct or an enum");
    pub const FOREIGN_EVENTS: Feature =
        Feature::new(21, "Naming the event of an unrelated contract");
    pub const FILE_LEVEL_EVENTS: Feature = Feature::new(22, "An event outside a contract");
    pub const BLOB_BASE_FEE: Feature = Feature::new(24, "`block.blobbasefee`");
    pub const REQUIRE_WITH_ERROR: Feature = Feature::new(26, "`require` with a custom error");
    pub const TRANSIENT_VARIABLES: Feature = Feature::new(27, "A `transient` variable");
    pub const STORAGE_LAYOUT: Feature = Feature::new(29, "`layout at`");
    pub const ENUM_MEMBER_DOCUMENTATION: Feature = Feature::new(30, "NatSpec of an enum's member");
    pub const SLOT_NUMBER: Feature = Feature::new(37, "`block.slotnum`");

    const fn new(minor: u8, name: &'static str) -> Feature {
        Feature {
            since: Release(minor),
            name,
        }
    }

    /// Whether a file may use the feature under `release`.
    pub fn is_available(self, release: Release, is_next: bool) -> bool {
        is_next || release >= self.since
    }

    /// The message for a use under a `release` that lacks the feature.
    pub fn refusal(self, release: Release) -> String {
        format!(
            "{} needs solc {} or later, and ferrosol acts as {release}.",
            self.name, self.since
        )
    }
}
