//! Small edits to Solidity text: rename, swap a keyword or an operator, and delete, copy or move.
//!
//! Most edits keep the text parsable, so that the later phases of analysis are reached.

use std::ops::Range;
use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

/// Words that can stand in one another's place. Each row is separated by spaces.
const ALTERNATIVES: &[&str] = &[
    "public external internal private",
    "pure view payable virtual override",
    "memory storage calldata",
    "constant immutable transient public",
    "contract interface library",
    "event error",
    "emit revert return delete",
    "break continue",
    "constructor fallback receive",
    "uint uint8 uint256 int int8 int256 bool address bytes bytes1 bytes4 bytes32 string",
    "this super msg block abi",
    "true false 0 1 2 256 0x01 1.5 \"a\"",
    "length push pop selector address slot offset",
    "+ - * / % ** << >> & | ^ == != < >= && || = += |=",
];

/// The other words that are not names.
const KEYWORDS: &str = "abstract anonymous assembly case catch default do else enum for function \
    global if import indexed is let mapping modifier new pragma returns solidity struct switch try \
    type unchecked using while";

/// Matches a comment, a pragma, a string, a word, an operator, or any other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"//.*|(?s:/\*.*?\*/)|pragma [^;]*;|"[^"\n]*"|[\w$]+|[-+*/%&|^<>=!:]+|\S"#;
    Regex::new(pattern).expect("the pattern is well formed")
});

/// Makes one edit, and in a third of the programs a second.
pub(super) fn mutate(source: &str, rng: &mut Rng) -> String {
    let mut text = source.to_owned();
    let mut edits_left = if rng.u8(..3) == 0 { 2 } else { 1 };
    // An edit may find no place to apply to, so more are tried than are needed.
    for _ in 0..20 {
        if let Some(edited) = Editor::new(&text).edit(rng) {
            text = edited;
            edits_left -= 1;
        }
        if edits_left == 0 {
            break;
        }
    }
    text
}

fn alternatives_of(word: &str) -> Vec<&'static str> {
    let rows = ALTERNATIVES
        .iter()
        .filter(|row| row.split(' ').any(|known| known == word));
    rows.flat_map(|row| row.split(' ')).collect()
}

struct Editor<'a> {
    text: &'a str,
    /// The byte range of each token, without comments and pragmas.
    tokens: Vec<Range<usize>>,
}

impl<'a> Editor<'a> {
    fn new(text: &'a str) -> Self {
        let is_skipped = |token: &str| {
            ["//", "/*", "pragma "]
                .iter()
                .any(|start| token.starts_with(start))
        };
        let tokens = TOKEN
            .find_iter(text)
            .filter(|token| !is_skipped(token.as_str()));
        Editor {
            text,
            tokens: tokens.map(|token| token.range()).collect(),
        }
    }

    fn edit(&self, rng: &mut Rng) -> Option<String> {
        let edited = match rng.u8(..12) {
            0..=2 => self.rename(rng)?,
            3..=6 => self.swap_word(rng)?,
            7 => self.replace(
                self.pick(rng, |word| word.starts_with(char::is_alphabetic))?,
                "",
            ),
            8 | 9 => self.replace(rng.choice(self.items())?, ""),
            10 => self.copy_item(rng, false)?,
            _ => self.copy_item(rng, true)?,
        };
        (edited != self.text).then_some(edited)
    }

    fn pick(&self, rng: &mut Rng, is_wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let tokens = self.tokens.iter().cloned();
        rng.choice(
            tokens
                .filter(|token| is_wanted(&self.text[token.clone()]))
                .collect::<Vec<_>>(),
        )
    }

    fn replace(&self, range: Range<usize>, new: &str) -> String {
        let mut text = self.text.to_owned();
        text.replace_range(range, new);
        text
    }

    /// Replaces one name by another of the program.
    fn rename(&self, rng: &mut Rng) -> Option<String> {
        let is_name = |word: &str| {
            word.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && alternatives_of(word).is_empty()
                && !KEYWORDS.split(' ').any(|keyword| keyword == word)
        };
        let other = self.pick(rng, is_name)?;
        Some(self.replace(self.pick(rng, is_name)?, &self.text[other]))
    }

    fn swap_word(&self, rng: &mut Rng) -> Option<String> {
        let token = self.pick(rng, |word| !alternatives_of(word).is_empty())?;
        let other = rng.choice(alternatives_of(&self.text[token.clone()]))?;
        Some(self.replace(token, other))
    }

    /// Copies or moves a declaration or a statement to the start of another.
    fn copy_item(&self, rng: &mut Rng, removes_original: bool) -> Option<String> {
        let items = self.items();
        let item = rng.choice(&items)?.clone();
        let target = rng.choice(&items)?.start;
        let copy = format!("{} ", &self.text[item.clone()]);

        let mut text = self.text.to_owned();
        if removes_original {
            // Spaces take the original's place, so that the target's offset stays right.
            text.replace_range(item.clone(), &" ".repeat(item.len()));
        }
        text.insert_str(target, &copy);
        Some(text)
    }

    /// The ranges of the declarations and statements. Each ends with `;` or with its block.
    fn items(&self) -> Vec<Range<usize>> {
        let mut items = Vec::new();
        // The start of the unfinished item in each enclosing block.
        let mut enclosing = Vec::new();
        let mut start = None;
        for token in &self.tokens {
            let first = *start.get_or_insert(token.start);
            match &self.text[token.clone()] {
                "{" => enclosing.push(first),
                "}" => items.extend(enclosing.pop().map(|first| first..token.end)),
                ";" => items.push(first..token.end),
                _ => continue,
            }
            start = None;
        }
        items
    }
}
