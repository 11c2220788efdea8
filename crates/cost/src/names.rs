//! The names that formulas print.
//!
//! A name stands for the largest of all the values that it describes, and one variable serves them
//! all. So a name must truly describe every value that gets it. A value that has no declared name
//! is named after the source text of the [`Site`] that read it, or else after that site's line.
//! Where an argument, a state variable and a built-in size would be written alike, all but one say
//! what they are, as in `storage(n)`.

use ferrosol_ir::{SymbolId, U256};
use ferrosol_source::{Sources, Span};

use crate::GasAnalysis;
use crate::entry::{AbiShape, EntryPoint};
use crate::formula::SymbolKind;
use crate::site::Site;

/// Longer source text does not serve as a name.
const MAX_NAME_LENGTH: usize = 48;

pub(crate) const CALLDATA_SIZE: &str = "msg.data.length";
pub(crate) const RETURN_DATA_SIZE: &str = "returndata.length";
pub(crate) const OWN_CODE_SIZE: &str = "this.code.length";
pub(crate) const CODE_SIZE: &str = "code.length";
pub(crate) const MEMORY_SIZE: &str = "memory.size";
const BUILTINS: [&str; 5] = [
    CALLDATA_SIZE,
    RETURN_DATA_SIZE,
    OWN_CODE_SIZE,
    CODE_SIZE,
    MEMORY_SIZE,
];

/// What the front end knows about the values that the code reads.
pub trait SourceNames {
    /// The files that the spans of the code refer to.
    fn sources(&self) -> &Sources<'_>;
    /// The state variable, or the length of one, that is this field of a slot or is a part of it.
    fn stored(&self, slot: U256, field: SlotField) -> Option<String>;
    /// The name of the immutable or the library that a symbol of the code stands for.
    fn immutable(&self, symbol: SymbolId) -> String;
    /// Whether the contract declares or inherits a state variable with this name.
    fn is_state_variable(&self, name: &str) -> bool;
}

/// The part of a storage slot that code has extracted from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SlotField {
    /// A range of bits.
    Bits {
        /// The number of bits below the range.
        shift: usize,
        /// The number of bits in the range.
        width: usize,
    },
    /// The length of the `bytes` or `string` that the slot holds.
    ByteLength,
}

impl SlotField {
    pub(crate) const WHOLE_SLOT: SlotField = SlotField::Bits {
        shift: 0,
        width: 256,
    };
}

/// A value that the user can name, and that can therefore be a symbol of a formula.
#[derive(Clone, Debug)]
pub(crate) struct NamedValue {
    pub kind: SymbolKind,
    pub name: ValueName,
    /// Where it was first read.
    pub site: Site,
}

/// What the name of a value is made from.
#[derive(Clone, Debug)]
pub(crate) enum ValueName {
    /// One of the built-in sizes above.
    Builtin(&'static str),
    /// A part of the arguments of an external function, by its path.
    Argument(String),
    /// A field of a storage slot, with the number of the slot if that is a constant.
    Stored(Option<U256>, SlotField),
    Immutable(SymbolId),
    /// The gas that the callee of an external call or a creation uses.
    CalleeGas,
    /// The iterations of a loop that has no other bound.
    Iterations,
    /// A word that a summarized function takes from the stack, counted from the deepest. Callers
    /// replace it, so it is never printed.
    SummaryInput(usize),
}

impl NamedValue {
    /// The name as a formula for this entry point prints it.
    pub(crate) fn format(&self, analysis: &GasAnalysis, entry: EntryPoint) -> String {
        match self.name {
            ValueName::Builtin(name) => name.to_owned(),
            ValueName::Argument(ref name) if BUILTINS.contains(&name.as_str()) => {
                format!("argument({name})")
            }
            ValueName::Argument(ref name) => name.clone(),
            ValueName::Immutable(symbol) => {
                disambiguate("immutable", analysis.names.immutable(symbol), entry)
            }
            ValueName::CalleeGas => match self.source_text(analysis).and_then(callee_text) {
                Some(callee) => format!("gas({callee})"),
                None => self.format_by_line("gas", analysis),
            },
            ValueName::Iterations => self.format_by_line("iterations", analysis),
            ValueName::SummaryInput(index) => format!("input@{index}"),
            ValueName::Stored(slot, field) => {
                match slot.and_then(|slot| analysis.names.stored(slot, field)) {
                    Some(declared) => disambiguate("storage", declared, entry),
                    None => self.format_stored(field, analysis, entry),
                }
            }
        }
    }

    /// Names a stored value after the expression that reads it.
    fn format_stored(&self, field: SlotField, analysis: &GasAnalysis, entry: EntryPoint) -> String {
        let prefix = match field {
            SlotField::ByteLength => "length",
            SlotField::Bits { .. } => "stored",
        };
        let text = self.source_text(analysis);
        let Some(path) = text.filter(|text| is_path(text) && !text.ends_with(')')) else {
            return self.format_by_line(prefix, analysis);
        };
        // An expression may read other slots than its own value's, such as a length to check an
        // index, so in general it needs the prefix. A length goes without, unless it may be reached
        // through a local variable that shadows a state variable.
        let may_shadow = !path.contains('[') && analysis.names.is_state_variable(path_root(path));
        if path.ends_with(".length") && !is_taken(path, entry) && !may_shadow {
            path.to_owned()
        } else {
            format!("{prefix}({path})")
        }
    }

    /// Makes a name such as `gas@File.sol:12`.
    fn format_by_line(&self, prefix: &str, analysis: &GasAnalysis) -> String {
        match self.site {
            Site::At(span) => {
                let file = analysis.file_names[&span.file];
                format!("{prefix}@{file}:{}", analysis.line_number(span))
            }
            Site::Caller => format!("{prefix}@caller"),
            Site::Unknown => format!("{prefix}@anywhere"),
        }
    }

    fn source_text<'a>(&self, analysis: &GasAnalysis<'a>) -> Option<&'a str> {
        match self.site {
            Site::At(span) => Some(&analysis.names.sources()[span.file].text[span.range()]),
            _ => None,
        }
    }
}

/// Chooses the site that names a field of a slot, given the sites of the load and of the
/// instruction that extracts the field.
///
/// One load can serve several members of a packed slot, so its text may be that of another member.
pub(crate) fn site_of_field(sources: &Sources, load: Site, extraction: Site) -> Site {
    let Site::At(loaded) = load else {
        return load;
    };
    if let Site::At(span) = extraction {
        let contains_load =
            span.file == loaded.file && span.start <= loaded.start && loaded.end <= span.end;
        if contains_load {
            return load;
        }
        let has_own_access = sources[span.file].text[span.range()].contains(['.', '[']);
        if has_own_access {
            return extraction;
        }
    }
    // An empty span has no text, so the field is named after the line that reads its slot.
    Site::At(Span {
        end: loaded.start,
        ..loaded
    })
}

/// Writes `kind(name)` if the plain name means something else.
fn disambiguate(kind: &str, name: String, entry: EntryPoint) -> String {
    if is_taken(&name, entry) {
        format!("{kind}({name})")
    } else {
        name
    }
}

/// Whether a name is that of a built-in size, or starts with a parameter of the entry point.
fn is_taken(name: &str, entry: EntryPoint) -> bool {
    if BUILTINS.contains(&name) {
        return true;
    }
    let EntryPoint::Function(_, AbiShape::Tuple(parameters)) = entry else {
        return false;
    };
    let root = path_root(name);
    parameters.iter().any(|(parameter, _)| parameter == root)
}

/// The variable that a path starts with.
fn path_root(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

/// Whether source text is short and has only names, members, indices and calls, as `a.b[i]` does.
fn is_path(text: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_$.[]()".contains(character);
    (1..=MAX_NAME_LENGTH).contains(&text.len()) && text.chars().all(is_allowed)
}

/// The text of a call before its options and arguments, if that is a path to a member.
fn callee_text(call: &str) -> Option<&str> {
    let mut depth = 0;
    let arguments_start = call.strip_suffix(')')?.rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth < 0
    })?;
    let mut callee = call[..arguments_start].trim_end();
    if callee.ends_with('}') {
        callee = callee[..callee.rfind('{')?].trim_end();
    }
    (callee.contains('.') && is_path(callee)).then_some(callee)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_callee_is_named_without_its_options_and_arguments() {
        assert_eq!(
            callee_text("token.transfer(to, f(x))"),
            Some("token.transfer")
        );
        assert_eq!(
            callee_text("a.next().call{value: 1}(\"\")"),
            Some("a.next().call")
        );
        assert_eq!(callee_text("callback(1)"), None);
        assert_eq!(callee_text("pools[i + 1].sync()"), None);
    }
}
