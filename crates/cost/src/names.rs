//! The names that formulas print.
//!
//! A name stands for the largest of all the values that it describes, and one variable serves them all. So a name must
//! describe every value that gets it. What is named after source text is named after the [`Site`] that reached it.
//! Where an argument, a state variable and a built-in size would be written alike, all but one say what they are.

use ferrosol_ir::{SymbolId, U256};
use ferrosol_source::{Sources, Span};

use crate::code::Site;
use crate::formula::SymbolKind;
use crate::{Analysis, Entry, Shape};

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

/// The part of a slot that code has taken from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// So many bits, starting so many bits from the low end.
    Bits { shift: usize, width: usize },
    /// The length of the `bytes` or `string` that the slot holds.
    ByteLength,
}

/// A value that the user can name.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub kind: SymbolKind,
    pub name: Name,
    /// Where it was first met.
    pub site: Site,
}

#[derive(Clone, Debug)]
pub(crate) enum Name {
    Builtin(&'static str),
    /// A part of the arguments of an external function.
    Argument(String),
    /// With the slot, if that is a constant.
    Stored(Option<U256>, Field),
    Immutable(SymbolId),
    Callee,
    Loop,
    /// A word that a summarized function takes from the stack, which its callers replace.
    Input(usize),
}

impl Reading {
    pub(crate) fn spell(&self, analysis: &Analysis, entry: Entry) -> String {
        let names = analysis.names;
        let text = match self.site {
            Site::At(span) => Some(&names.sources()[span.file].text[span.range()]),
            _ => None,
        };
        let located = |what: &str| match self.site {
            Site::At(span) => format!(
                "{what}@{}:{}",
                analysis.file_names[&span.file],
                analysis.line(span)
            ),
            Site::Caller => format!("{what}@caller"),
            Site::Unknown => format!("{what}@anywhere"),
        };
        let is_taken = |name: &str| BUILTINS.contains(&name) || has_parameter(entry, root(name));
        let qualified = |what: &str, name: String| {
            if is_taken(&name) {
                format!("{what}({name})")
            } else {
                name
            }
        };
        match self.name {
            Name::Builtin(name) => name.to_owned(),
            Name::Argument(ref name) if BUILTINS.contains(&name.as_str()) => {
                format!("argument({name})")
            }
            Name::Argument(ref name) => name.clone(),
            Name::Immutable(symbol) => qualified("immutable", names.immutable(symbol)),
            Name::Callee => text
                .and_then(callee)
                .map_or_else(|| located("gas"), |callee| format!("gas({callee})")),
            Name::Loop => located("iterations"),
            Name::Input(index) => format!("input@{index}"),
            Name::Stored(slot, field) => {
                if let Some(declared) = slot.and_then(|slot| names.stored(slot, field)) {
                    return qualified("storage", declared);
                }
                let what = if field == Field::ByteLength {
                    "length"
                } else {
                    "stored"
                };
                let Some(path) = text.filter(|text| is_path(text) && !text.ends_with(')')) else {
                    return located(what);
                };
                // An expression may read other slots than its own value's, such as a length for a check of an index.
                // Without an index, it may go through a local variable that hides a state variable.
                let may_hide = !path.contains('[') && names.is_state_variable(root(path));
                if path.ends_with(".length") && !is_taken(path) && !may_hide {
                    path.to_owned()
                } else {
                    format!("{what}({path})")
                }
            }
        }
    }
}

/// The site that names a part of a slot, from those of the load and of the instruction that cuts the part out.
///
/// One load can serve several members of a packed slot, so its text may be that of another member.
pub(crate) fn site_of_part(sources: &Sources, load: Site, cut: Site) -> Site {
    let Site::At(loaded) = load else { return load };
    if let Site::At(span) = cut {
        if span.file == loaded.file && span.start <= loaded.start && loaded.end <= span.end {
            return load;
        }
        let has_own_access = sources[span.file].text[span.range()].contains(['.', '[']);
        if has_own_access {
            return cut;
        }
    }
    // Without text, the part is named after the line that reads its slot.
    Site::At(Span {
        end: loaded.start,
        ..loaded
    })
}

fn has_parameter(entry: Entry, name: &str) -> bool {
    matches!(entry, Entry::Function(_, Shape::Tuple(parameters)) if parameters.iter().any(|it| it.0 == name))
}

/// The variable that a path starts with.
fn root(path: &str) -> &str {
    path.split(['.', '[']).next().unwrap_or(path)
}

fn is_path(text: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&text.len())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_$.[]()".contains(c))
}

/// What a call's text has before its arguments and options.
fn callee(call: &str) -> Option<&str> {
    let mut depth = 0;
    let opening = call.strip_suffix(')')?.rfind(|c| {
        depth += i32::from(c == ')') - i32::from(c == '(');
        depth < 0
    })?;
    let mut callee = call[..opening].trim_end();
    if callee.ends_with('}') {
        callee = callee[..callee.rfind('{')?].trim_end();
    }
    (callee.contains('.') && is_path(callee)).then_some(callee)
}
