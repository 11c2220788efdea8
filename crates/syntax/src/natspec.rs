//! The tags of a NatSpec comment.
//!
//! An `@` anywhere in a line starts a tag, and what stands before it on that line is lost. Other
//! lines continue the tag before them, and text before any tag is a `notice`.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag<'a> {
    pub name: &'a str,
    /// For `param`, the name that follows it.
    pub parameter: &'a str,
    pub text: String,
}

/// What a custom tag asks the optimizer to do with a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    AlwaysInline,
    NeverInline,
    NeverSpecialize,
}

const BLANKS: [char; 2] = [' ', '\t'];

impl Tag<'_> {
    /// The text up to its first blank.
    pub fn first_word(&self) -> &str {
        self.text.split(BLANKS).next().unwrap_or_default()
    }

    /// The values that a tag of this name may have, if it is one that steers the optimizer.
    pub fn hint_values(&self) -> &'static [(&'static str, Hint)] {
        match self.name {
            "custom:inline" => &[("always", Hint::AlwaysInline), ("never", Hint::NeverInline)],
            "custom:specialize" => &[("never", Hint::NeverSpecialize)],
            _ => &[],
        }
    }

    pub fn hint(&self) -> Option<Hint> {
        self.hint_values()
            .iter()
            .find(|(value, _)| *value == self.text.trim())
            .map(|&(_, hint)| hint)
    }
}

/// A `@param` that ends the reading of its comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed<'a> {
    NoParameter,
    /// With the parameter's name.
    NoDescription(&'a str),
}

/// The tags of a comment that is known to be well formed.
pub fn tags(text: &str) -> Vec<Tag<'_>> {
    parse(text).0
}

/// The tags up to the first that is malformed, and what is wrong with that one.
pub fn parse(mut rest: &str) -> (Vec<Tag<'_>>, Option<Malformed<'_>>) {
    let mut tags: Vec<Tag> = Vec::new();
    while !rest.is_empty() {
        let line = rest.split('\n').next().unwrap_or(rest);
        let name = line.split_once('@').map(|(before, tagged)| {
            let name = tagged.split(BLANKS).next().unwrap_or(tagged);
            rest = rest.get(before.len() + name.len() + 2..).unwrap_or("");
            name
        });
        let name = name
            .filter(|name| !name.is_empty() || tags.is_empty())
            .or(tags.is_empty().then_some("notice"));
        let (line, next) = rest.split_once('\n').unwrap_or((rest, ""));
        match (name, tags.last_mut()) {
            (None, Some(last)) => {
                last.text
                    .extend((!rest.is_empty() && !rest.starts_with(BLANKS)).then_some(' '));
                last.text.push_str(line);
            }
            (name, _) => {
                let name = name.unwrap_or_default();
                let text = line.trim_start_matches(BLANKS);
                let is_name = |c: char| {
                    name == "param" && (c.is_ascii_alphanumeric() || c == '_' || c == '$')
                };
                let (parameter, text) =
                    text.split_at(text.find(|c| !is_name(c)).unwrap_or(text.len()));
                let text = text.trim_start_matches(BLANKS);
                if name == "param" && rest.trim_start_matches(BLANKS).is_empty() {
                    return (tags, Some(Malformed::NoParameter));
                }
                if name == "param" && text.is_empty() {
                    return (tags, Some(Malformed::NoDescription(parameter)));
                }
                tags.push(Tag {
                    name,
                    parameter,
                    text: text.to_owned(),
                });
            }
        }
        rest = next;
    }
    (tags, None)
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_continue_their_tag() {
        let tags = super::tags("Adds\n two.\n @param a the\nfirst\n @return\n @dev sum");
        let seen: Vec<_> = tags
            .iter()
            .map(|tag| (tag.name, tag.parameter, tag.text.as_str()))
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
