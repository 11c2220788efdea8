//! The JSON syntax: keys, scalars and lists, appended straight to the output.
//!
//! Most of the output is short constant text. The smallest methods are always inlined, so that the
//! length of such a text is known, and copying it needs no call.

use super::AstWriter;

impl AstWriter<'_, '_> {
    /// Appends text that needs no escaping.
    #[inline(always)]
    pub(super) fn raw(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Ends the object that is open.
    pub(super) fn close(&mut self) {
        self.raw("}");
    }

    /// Starts a member of the object that is open. The caller writes its value next.
    #[inline(always)]
    pub(super) fn key(&mut self, key: &str) -> &mut Self {
        if self.out.as_bytes().last() == Some(&b'{') {
            self.raw("\"");
        } else {
            self.raw(",\"");
        }
        self.raw(key).raw("\":")
    }

    pub(super) fn integer(&mut self, number: impl itoa::Integer) {
        self.raw(itoa::Buffer::new().format(number));
    }

    pub(super) fn string(&mut self, text: &str) {
        if needs_escapes(text) {
            self.raw(crate::json(text).get());
        } else {
            self.raw("\"").raw(text).raw("\"");
        }
    }

    pub(super) fn or_null<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        match value {
            Some(value) => write(self, value),
            None => self.out.push_str("null"),
        }
    }

    pub(super) fn text(&mut self, key: &str, text: &str) {
        self.key(key).string(text);
    }

    /// Writes a text that never needs an escape, such as an identifier or a keyword.
    #[inline(always)]
    pub(super) fn word(&mut self, key: &str, word: &str) {
        debug_assert!(!needs_escapes(word));
        self.key(key).raw("\"").raw(word).raw("\"");
    }

    #[inline(always)]
    pub(super) fn flag(&mut self, key: &str, value: bool) {
        self.key(key);
        if value {
            self.raw("true");
        } else {
            self.raw("false");
        }
    }

    /// Writes a flag that solc's nodes lack, and that is therefore left out unless it is set.
    pub(super) fn flag_if_set(&mut self, key: &str, value: bool) {
        if value {
            self.flag(key, true);
        }
    }

    /// Writes a member only if it has a value.
    pub(super) fn optional<T>(
        &mut self,
        key: &str,
        value: Option<T>,
        write: impl FnOnce(&mut Self, T),
    ) {
        if let Some(value) = value {
            write(self.key(key), value);
        }
    }

    #[inline(always)]
    pub(super) fn list<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.key(key).raw("[");
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.raw(",");
            }
            write(self, item);
        }
        self.raw("]");
    }
}

fn needs_escapes(text: &str) -> bool {
    // No early exit, so that the loop is vectorized.
    text.bytes().fold(false, |found, byte| {
        found | (byte < b' ') | (byte == b'"') | (byte == b'\\')
    })
}
