//! Attributes running code to source text, for names and for the gas of each line.

use ferrosol_source::Span;

/// The source text that running code belongs to.
///
/// An instruction with a span belongs to that span. One without is shared or generated code. It
/// inherits the site of the instruction that ran before it, which is the jump or call that reached
/// it. After a return, the site is again that of the call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Site {
    At(Span),
    /// In a function summary: the site of whichever call the summary is used for.
    Caller,
    /// No span has been passed, or paths from different sites have joined.
    Unknown,
}

impl Site {
    /// The site after two paths have joined.
    pub(crate) fn join(self, other: Site) -> Site {
        if self == other { self } else { Site::Unknown }
    }

    /// What a site of a summary means at one call.
    pub(crate) fn called_from(self, call: Site) -> Site {
        if self == Site::Caller { call } else { self }
    }
}
