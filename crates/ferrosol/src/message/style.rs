//! The options for writing a message as text, and its colours.

/// How a message is written as text. The default gives the `formattedMessage` of Standard JSON.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Whether to use ANSI colours.
    pub color: bool,
    /// Whether to show each message's code after its title.
    pub error_codes: bool,
    /// Whether an error's title is `Error` in place of its type, as on solc's command line.
    pub by_severity: bool,
}

/// What a piece of coloured text is. The values are the numbers of ANSI colours.
#[derive(Clone, Copy)]
pub(super) enum TextRole {
    Error = 31,
    Warning = 33,
    /// The arrow, the line number and the bar beside an excerpt.
    Gutter = 34,
    Note = 36,
}

impl Style {
    pub(super) fn paint(self, role: TextRole, text: &str) -> String {
        if self.color {
            format!("\x1b[1;{}m{text}\x1b[0m", role as u8)
        } else {
            text.to_owned()
        }
    }
}
