//! The debug comments of a Yul object: `@use-src` before it, and `@src` and `@ast-id` within its code.
//!
//! ferrosol maps code to the Yul text itself, so it only checks that these comments are well formed.

/// A fault's code and message.
use ferrosol_source::{ErrorCode, code};

pub(crate) type Fault = (ErrorCode, String);

/// The source indices that an object's comment lists, if it has the tag `@use-src`.
pub(crate) fn listed_sources(comment: &str) -> Option<Result<Vec<i32>, Fault>> {
    let mut rest = comment;
    loop {
        let tag;
        (tag, rest) = next_word(rest)?;
        if tag == "@use-src" {
            break;
        }
    }
    let message =
        r#"`@use-src` takes a list such as `0:"a.sol", 1:"b.sol"`, and nothing after it."#;
    Some(source_list(rest).ok_or_else(|| (code::YUL_INVALID_USE_SRC, message.to_owned())))
}

fn source_list(mut rest: &str) -> Option<Vec<i32>> {
    let mut indices = Vec::new();
    while !rest.trim().is_empty() {
        if !indices.is_empty() {
            rest = rest.trim_start().strip_prefix(',')?;
        }
        let (index, name) = rest.split_once(':')?;
        indices.push(natural(index.trim())?);
        rest = after_quoted(name.trim_start())?;
    }
    Some(indices)
}

/// The faults of a comment in the code of an object that lists `sources`.
pub(crate) fn faults(mut rest: &str, sources: &[i32]) -> Vec<Fault> {
    let mut faults = Vec::new();
    while let Some((tag, after_tag)) = next_word(rest) {
        let after_arguments = match tag {
            "@src" => location(after_tag, sources, &mut faults),
            "@ast-id" => node_id(after_tag),
            _ => Ok(after_tag),
        };
        match after_arguments {
            Ok(after_arguments) => rest = after_arguments,
            Err(fault) => {
                faults.push(fault);
                break;
            }
        }
    }
    faults
}

/// Reads `source:start:end` and perhaps a quoted excerpt, and gives what follows. An error ends the reading.
fn location<'t>(text: &'t str, sources: &[i32], faults: &mut Vec<Fault>) -> Result<&'t str, Fault> {
    let (word, rest) = next_word(text).unwrap_or_default();
    let (word, rest) = match word.find('"') {
        Some(quote) => text.trim_start().split_at(quote),
        None => (word, rest),
    };
    let fields: Vec<&str> = word.split(':').collect();
    if fields.len() != 3
        || !fields
            .iter()
            .all(|field| *field == "-1" || is_digits(field))
    {
        return Err((
            code::YUL_INVALID_SRC,
            "`@src` takes `source:start:end`, where each is a natural number or -1.".to_owned(),
        ));
    }
    let mut rest = rest.trim_start();
    if rest.starts_with('"') {
        rest = after_quoted(rest).ok_or((
            code::YUL_UNCLOSED_SRC_EXCERPT,
            "The excerpt after `@src` needs a closing quote.".to_owned(),
        ))?;
    }
    match fields
        .iter()
        .map(|field| field.parse())
        .collect::<Result<Vec<i32>, _>>()
    {
        Err(_) => faults.push((
            code::YUL_SRC_NUMBER_TOO_LARGE,
            "A number after `@src` is too large.".to_owned(),
        )),
        Ok(numbers) if numbers[0] != -1 && !sources.contains(&numbers[0]) => {
            faults.push((
                code::YUL_UNLISTED_SOURCE,
                format!(
                    "The object's `@use-src` does not list the source {}.",
                    numbers[0]
                ),
            ));
        }
        Ok(_) => {}
    }
    Ok(rest)
}

/// Reads the argument of `@ast-id`, and gives what follows.
fn node_id(text: &str) -> Result<&str, Fault> {
    match next_word(text) {
        Some((word, rest)) if natural(word).is_some() => Ok(rest),
        _ => Err((
            code::YUL_INVALID_AST_ID,
            "`@ast-id` takes a natural number below 2^31.".to_owned(),
        )),
    }
}

/// The next run of characters other than white space, and what follows it.
fn next_word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    (!text.is_empty()).then(|| text.split_at(text.find(char::is_whitespace).unwrap_or(text.len())))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn natural(text: &str) -> Option<i32> {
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
