//! The parts of the language that came after 0.8.0.
//!
//! When ferrosol stands in for an older release, it rejects what that release lacks. A project that
//! builds with ferrosol then also builds with the solc that it pins. A file in the `next` language
//! may use everything.

use ferrosol_target::Release;

/// A part of the language, with the first release that has it.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// The first release that has the feature.
    pub since: Release,
    /// How a message names the feature, at the start of a sentence.
    name: &'static str,
}

impl Feature {
    /// `catch Panic(uint code) { .. }`
    pub const CATCH_PANIC: Feature = Feature::new(2, "`catch Panic`");
    /// The NatSpec tag `@custom:name`.
    pub const CUSTOM_TAGS: Feature = Feature::new(2, "A `@custom` tag");
    /// `bytes.concat(..)`
    pub const CONCAT: Feature = Feature::new(4, "`concat`");
    /// `error E(..);` and `revert E(..);`.
    pub const CUSTOM_ERRORS: Feature = Feature::new(4, "A custom error");
    /// `bytes4(data)`, where `data` has the type `bytes`.
    pub const BYTES_TO_FIXED_BYTES: Feature =
        Feature::new(5, "A conversion from `bytes` to `bytesN`");
    /// `block.basefee`
    pub const BASE_FEE: Feature = Feature::new(7, "`block.basefee`");
    /// `type(E).min` and `type(E).max`.
    pub const ENUM_BOUNDS: Feature = Feature::new(8, "`type` of an enum");
    /// `type T is uint;`
    pub const VALUE_TYPES: Feature = Feature::new(8, "A user-defined value type");
    /// `abi.encodeCall(f, (..))`
    pub const ENCODE_CALL: Feature = Feature::new(11, "`abi.encodeCall`");
    /// `==` and `!=` on external function pointers.
    pub const EXTERNAL_FUNCTION_EQUALITY: Feature =
        Feature::new(12, "Comparing external functions");
    /// `assembly ("memory-safe") { .. }`
    pub const ASSEMBLY_FLAGS: Feature = Feature::new(13, "A flag of `assembly`");
    /// A `using` directive outside a contract.
    pub const USING_AT_FILE_LEVEL: Feature = Feature::new(13, "`using` outside a contract");
    /// `using {f, g} for T;`
    pub const USING_LISTS: Feature = Feature::new(13, "`using` with a list of functions");
    /// `E.selector`, where `E` is an event.
    pub const EVENT_SELECTORS: Feature = Feature::new(15, "The `selector` of an event");
    /// `mapping(address owner => uint balance)`
    pub const NAMES_IN_MAPPINGS: Feature = Feature::new(18, "A name in a mapping type");
    /// `block.prevrandao`
    pub const PREVRANDAO: Feature = Feature::new(18, "`block.prevrandao`");
    /// `using {add as +} for T global;`
    pub const OPERATORS: Feature = Feature::new(19, "A user-defined operator");
    /// A NatSpec comment before a struct or an enum.
    pub const TYPE_DOCUMENTATION: Feature = Feature::new(20, "NatSpec of a struct or an enum");
    /// `emit Other.E();`, where `Other` is not a base.
    pub const FOREIGN_EVENTS: Feature =
        Feature::new(21, "Naming the event of an unrelated contract");
    /// The declaration of an event outside a contract.
    pub const FILE_LEVEL_EVENTS: Feature = Feature::new(22, "An event outside a contract");
    /// `block.blobbasefee`
    pub const BLOB_BASE_FEE: Feature = Feature::new(24, "`block.blobbasefee`");
    /// `require(condition, E(..))`
    pub const REQUIRE_WITH_ERROR: Feature = Feature::new(26, "`require` with a custom error");
    /// `uint transient x;`
    pub const TRANSIENT_VARIABLES: Feature = Feature::new(27, "A `transient` variable");
    /// `contract C layout at 42 { .. }`
    pub const STORAGE_LAYOUT: Feature = Feature::new(29, "`layout at`");
    /// A NatSpec comment before a member of an enum.
    pub const ENUM_MEMBER_DOCUMENTATION: Feature = Feature::new(30, "NatSpec of an enum's member");
    /// `block.slotnum`
    pub const SLOT_NUMBER: Feature = Feature::new(37, "`block.slotnum`");

    const fn new(patch: u8, name: &'static str) -> Feature {
        Feature {
            since: Release(patch),
            name,
        }
    }

    /// Whether a file may use the feature under `release`.
    pub fn is_available(self, release: Release, is_next: bool) -> bool {
        is_next || release >= self.since
    }

    /// The message for a use under a `release` that lacks the feature.
    pub fn unavailable_message(self, release: Release) -> String {
        format!(
            "{} needs solc {} or later, and ferrosol acts as {release}.",
            self.name, self.since
        )
    }
}
