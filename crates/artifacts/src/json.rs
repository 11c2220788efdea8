//! Finished JSON text, which is made once and afterwards only copied.

use std::fmt;

use serde::Serialize;

/// The text of one JSON value, without white space around it.
///
/// serde's `RawValue` has the same job, but it parses each text that it is given. That takes about
/// as long as it took to write the text.
#[derive(Clone, Debug)]
pub struct Json(Box<str>);

/// Serializes a value. Panics if one of its maps has keys other than strings or numbers.
pub fn json(value: &(impl Serialize + ?Sized)) -> Json {
    let text = serde_json::to_string(value).expect("outputs have only keys that JSON can hold");
    Json::from_text(text)
}

impl Json {
    /// The JSON text.
    pub fn get(&self) -> &str {
        &self.0
    }

    /// The JSON text in UTF-8.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Wraps a text that the caller has written as JSON.
    pub(crate) fn from_text(text: String) -> Json {
        Json(text.into_boxed_str())
    }

    /// The array of these values.
    pub(crate) fn array(values: &[&Json]) -> Json {
        let length: usize = values.iter().map(|value| value.0.len() + 1).sum();
        let mut text = String::with_capacity(length + 1);
        text.push('[');
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                text.push(',');
            }
            text.push_str(value.get());
        }
        text.push(']');
        Json::from_text(text)
    }

    /// The JSON string whose content is this text. Compact JSON has no control characters, so
    /// only quotes and backslashes need an escape.
    pub fn quoted(&self) -> Json {
        let needs_backslash = |byte: u8| usize::from((byte == b'"') | (byte == b'\\'));
        let backslashes: usize = self.0.bytes().map(needs_backslash).sum();

        // About every tenth byte is a quote, so a branch on that would often be mispredicted.
        // Instead, the buffer starts full of backslashes, and each escape leaves one in place.
        let mut bytes = vec![b'\\'; self.0.len() + backslashes + 2];
        bytes[0] = b'"';
        let mut position = 0;
        for byte in self.0.bytes() {
            position += 1 + needs_backslash(byte);
            bytes[position] = byte;
        }
        bytes[position + 1] = b'"';
        Json::from_text(String::from_utf8(bytes).expect("only ASCII was added to the text"))
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_agrees_with_serde() {
        for value in [json(&0), json(""), json(&["a\"\\\n\u{1}", "é\\", "\"\""])] {
            assert_eq!(value.quoted().get(), json(value.get()).get());
        }
    }

    #[test]
    fn an_array_has_commas_only_between_its_values() {
        assert_eq!(Json::array(&[]).get(), "[]");
        assert_eq!(Json::array(&[&json(&1), &json("a")]).get(), r#"[1,"a"]"#);
    }
}
