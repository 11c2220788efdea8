//! The JSON syntax: keys, scalars and lists, appended straight to the output.

use super::AstWriter;

impl AstWriter<'_, '_> {
    /// Appends text that needs no escaping.
    pub(super) fn raw(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Ends the object that is open.
    pub(super) fn close(&mut self) {
        self.raw("}");
    }

    /// Starts a member of the object that is open. The caller writes its value next.
    pub(super) fn key(&mut self, key: &str) -> &mut Self {
        let opening = if self.out.ends_with('{') { "\"" } else { ",\"" };
        self.raw(opening).raw(key).raw("\":")
    }

    pub(super) fn integer(&mut self, number: impl itoa::Integer) {
        self.raw(itoa::Buffer::new().format(number));
    }

    pub(super) fn string(&mut self, text: &str) {
        let needs_escape = |byte| byte < b' ' || byte == b'"' || byte == b'\\';
        if text.bytes().any(needs_escape) {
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

    pub(super) fn flag(&mut self, key: &str, value: bool) {
        self.key(key).raw(if value { "true" } else { "false" });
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
