//! The tags of a NatSpec comment.
//!
//! The rules are solc's. An `@` anywhere in a line starts a tag, and what stands before it on that
//! line is dropped. A line without one continues the previous tag. Text before the first tag is a
//! `notice`.

use std::borrow::Cow;

/// One tag of a comment, such as `@param a the first summand`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag<'a> {
    /// The word after `@`.
    pub name: &'a str,
    /// For `param`, the name that follows it. Empty for other tags.
    pub parameter: &'a str,
    /// The description, with its lines joined.
    pub text: Cow<'a, str>,
}

/// What a custom tag asks the optimizer to do with a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptimizerHint {
    /// `@custom:inline always`
    AlwaysInline,
    /// `@custom:inline never`
    NeverInline,
    /// `@custom:specialize never`
    NeverSpecialize,
}

const BLANKS: [char; 2] = [' ', '\t'];

impl Tag<'_> {
    /// The text up to its first blank.
    pub fn first_word(&self) -> &str {
        self.text.split(BLANKS).next().unwrap_or_default()
    }

    /// The values that a tag of this name may have, if it is one that steers the optimizer.
    pub fn hint_values(&self) -> &'static [(&'static str, OptimizerHint)] {
        match self.name {
            "custom:inline" => &[
                ("always", OptimizerHint::AlwaysInline),
                ("never", OptimizerHint::NeverInline),
            ],
            "custom:specialize" => &[("never", OptimizerHint::NeverSpecialize)],
            _ => &[],
        }
    }

    /// The request to the optimizer that the tag makes, if it is a valid one.
    pub fn hint(&self) -> Option<OptimizerHint> {
        self.hint_values()
            .iter()
            .find(|(value, _)| *value == self.text.trim())
            .map(|&(_, hint)| hint)
    }
}

/// An error in a `@param` tag. The rest of the comment is not read after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MalformedParam<'a> {
    /// Nothing follows the tag.
    NoParameter,
    /// Nothing follows the name of the parameter, which is given here.
    NoDescription(&'a str),
}

/// The tags of a comment that is known to be well formed.
pub fn tags(text: &str) -> Vec<Tag<'_>> {
    parse(text).0
}

/// Returns the tags before the first malformed one, and what is wrong with that one.
pub fn parse(mut rest: &str) -> (Vec<Tag<'_>>, Option<MalformedParam<'_>>) {
    let mut tags: Vec<Tag> = Vec::new();
    while !rest.is_empty() {
        let name = take_tag_name(&mut rest);
        let (line, later_lines) = split_at_byte(rest, b'\n').unwrap_or((rest, ""));
        match (name, tags.last_mut()) {
            // An `@` without a name also continues the previous tag.
            (None | Some(""), Some(previous)) => {
                if !rest.is_empty() && !rest.starts_with(BLANKS) {
                    previous.text.to_mut().push(' ');
                }
                previous.text.to_mut().push_str(line);
            }
            (Some("param"), _) if rest.trim_start_matches(BLANKS).is_empty() => {
                return (tags, Some(MalformedParam::NoParameter));
            }
            (Some("param"), _) => match parse_param_tag(line) {
                Ok(tag) => tags.push(tag),
                Err(error) => return (tags, Some(error)),
            },
            _ => tags.push(Tag {
                name: name.unwrap_or("notice"),
                parameter: "",
                text: line.trim_start_matches(BLANKS).into(),
            }),
        }
        rest = later_lines;
    }
    (tags, None)
}

/// The text before and after the first occurrence of an ASCII character.
fn split_at_byte(text: &str, byte: u8) -> Option<(&str, &str)> {
    let position = memchr::memchr(byte, text.as_bytes())?;
    Some((&text[..position], &text[position + 1..]))
}

/// If the first line of `rest` has an `@`, returns the name after it.
///
/// `rest` then continues one character after the name. If that character is the line break, the
/// whole next line becomes the text of the tag, as it does in solc.
fn take_tag_name<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let at = memchr::memchr2(b'@', b'\n', rest.as_bytes())?;
    let after = rest[at..].strip_prefix('@')?;
    let name = after.split([' ', '\t', '\n']).next()?;
    let name_end = at + "@".len() + name.len();
    *rest = rest.get(name_end + 1..).unwrap_or("");
    Some(name)
}

/// Parses the rest of the line after `@param`.
fn parse_param_tag(line: &str) -> Result<Tag<'_>, MalformedParam<'_>> {
    let line = line.trim_start_matches(BLANKS);
    let ends_name = |c: char| !(c.is_ascii_alphanumeric() || c == '_' || c == '$');
    let (parameter, text) = line.split_at(line.find(ends_name).unwrap_or(line.len()));
    let text = text.trim_start_matches(BLANKS);
    if text.is_empty() {
        return Err(MalformedParam::NoDescription(parameter));
    }
    Ok(Tag {
        name: "param",
        parameter,
        text: text.into(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_continue_their_tag() {
        let tags = super::tags("Adds\n two.\n @param a the\nfirst\n @return\n @dev sum");
        let seen: Vec<_> = tags
            .iter()
            .map(|tag| (tag.name, tag.parameter, &*tag.text))
            .collect();
        assert_eq!(
            seen,
            [
                ("notice", "", "Adds two."),
                ("param", "a", "the first"),
                ("return", "", "@dev sum")
            ]
        );
    }
}
