//! The debug comments of a Yul object: `@use-src` before it, and `@src` and `@ast-id` in its code.
//!
//! ferrosol maps bytecode to the Yul text itself, so it only checks that these comments are well
//! formed.

use ferrosol_source::{ErrorCode, code};

/// What is wrong with a tag.
pub(crate) struct TagError {
    pub(crate) code: ErrorCode,
    pub(crate) message: String,
}

impl TagError {
    fn new(code: ErrorCode, message: impl Into<String>) -> TagError {
        TagError {
            code,
            message: message.into(),
        }
    }
}

/// The source indices that an object's comment lists, if it has the tag `@use-src`.
pub(crate) fn listed_sources(comment: &str) -> Option<Result<Vec<i32>, TagError>> {
    let mut rest = comment;
    loop {
        let (tag, after_tag) = next_word(rest)?;
        rest = after_tag;
        if tag == "@use-src" {
            break;
        }
    }
    let message =
        r#"`@use-src` takes a list such as `0:"a.sol", 1:"b.sol"`, and nothing after it."#;
    Some(parse_source_list(rest).ok_or_else(|| TagError::new(code::YUL_INVALID_USE_SRC, message)))
}

/// Parses `0:"a.sol", 1:"b.sol"` and returns the indices.
fn parse_source_list(mut rest: &str) -> Option<Vec<i32>> {
    let mut indices = Vec::new();
    while !rest.trim().is_empty() {
        if !indices.is_empty() {
            rest = rest.trim_start().strip_prefix(',')?;
        }
        let (index, name) = rest.split_once(':')?;
        indices.push(parse_natural(index.trim())?);
        rest = after_quoted(name.trim_start())?;
    }
    Some(indices)
}

/// The errors in a comment within the code of an object that lists `sources`.
pub(crate) fn find_errors(mut rest: &str, sources: &[i32]) -> Vec<TagError> {
    let mut errors = Vec::new();
    while let Some((tag, after_tag)) = next_word(rest) {
        let after_arguments = match tag {
            "@src" => skip_source_range(after_tag, sources, &mut errors),
            "@ast-id" => skip_ast_id(after_tag),
            _ => Ok(after_tag),
        };
        match after_arguments {
            Ok(after_arguments) => rest = after_arguments,
            Err(error) => {
                errors.push(error);
                break;
            }
        }
    }
    errors
}

/// Checks the `source:start:end` and the optional quoted excerpt after `@src`, and returns the text
/// that follows them.
///
/// An error after which the next tag can still be found is added to `errors`. Any other is
/// returned.
fn skip_source_range<'t>(
    text: &'t str,
    sources: &[i32],
    errors: &mut Vec<TagError>,
) -> Result<&'t str, TagError> {
    let (mut range, mut rest) = next_word(text).unwrap_or_default();
    // The excerpt may follow the range without a space.
    if let Some(quote) = range.find('"') {
        (range, rest) = text.trim_start().split_at(quote);
    }

    let fields: Vec<&str> = range.split(':').collect();
    let is_number = |field: &&str| *field == "-1" || is_digits(field);
    if fields.len() != 3 || !fields.iter().all(is_number) {
        let message = "`@src` takes `source:start:end`, where each is a natural number or -1.";
        return Err(TagError::new(code::YUL_INVALID_SRC, message));
    }

    rest = rest.trim_start();
    if rest.starts_with('"') {
        let message = "The excerpt after `@src` needs a closing quote.";
        rest = after_quoted(rest)
            .ok_or_else(|| TagError::new(code::YUL_UNCLOSED_SRC_EXCERPT, message))?;
    }

    let numbers: Result<Vec<i32>, _> = fields.iter().map(|field| field.parse()).collect();
    match numbers.as_deref() {
        Err(_) => {
            let message = "A number after `@src` is too large.";
            errors.push(TagError::new(code::YUL_SRC_NUMBER_TOO_LARGE, message));
        }
        Ok([source, ..]) if *source != -1 && !sources.contains(source) => {
            let message = format!("The object's `@use-src` does not list the source {source}.");
            errors.push(TagError::new(code::YUL_UNLISTED_SOURCE, message));
        }
        Ok(_) => {}
    }
    Ok(rest)
}

/// Checks the argument of `@ast-id`, and returns the text that follows it.
fn skip_ast_id(text: &str) -> Result<&str, TagError> {
    match next_word(text) {
        Some((word, rest)) if parse_natural(word).is_some() => Ok(rest),
        _ => Err(TagError::new(
            code::YUL_INVALID_AST_ID,
            "`@ast-id` takes a natural number below 2^31.",
        )),
    }
}

/// The next run of characters other than white space, and what follows it.
fn next_word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    if text.is_empty() {
        return None;
    }
    let end = text.find(char::is_whitespace).unwrap_or(text.len());
    Some(text.split_at(end))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn parse_natural(text: &str) -> Option<i32> {
    if is_digits(text) {
        text.parse().ok()
    } else {
        None
    }
}

/// What follows the quoted string that `text` starts with.
fn after_quoted(text: &str) -> Option<&str> {
    let mut characters = text.chars();
    let quote = characters
        .next()
        .filter(|first| matches!(first, '"' | '\''))?;
    loop {
        match characters.next()? {
            '\\' => _ = characters.next(),
            character if character == quote => return Some(characters.as_str()),
            _ => {}
        }
    }
}
