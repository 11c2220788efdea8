//! The state that all steps of one compilation share.

use ferrosol_ir::Monitor;
use ferrosol_syntax::Target;

use crate::input::{Input, Options, Selection, Settings};
use crate::loader::Loader;
use crate::services::Services;

/// One compilation: the request, and the means to carry it out.
pub(crate) struct Session<'s> {
    pub input: &'s Input,
    pub loader: &'s dyn Loader,
    pub services: Services<'s>,
    /// The solc release and the EVM version, with their defaults filled in.
    pub target: Target,
    /// The outputs that are selected for at least one file or contract.
    pub selected_anywhere: Selection,
    /// Times the steps, and names the step in which the compiler panics.
    pub monitor: Monitor,
}

impl<'s> Session<'s> {
    pub(crate) fn new(input: &'s Input, loader: &'s dyn Loader, services: Services<'s>) -> Self {
        let release = input.options.release;
        let monitor = if input.options.timings {
            Monitor::timed()
        } else {
            Monitor::default()
        };
        Session {
            input,
            loader,
            services,
            target: Target {
                release,
                evm_version: input.settings.evm_version(release),
            },
            selected_anywhere: input.settings.output_selection.anywhere(),
            monitor,
        }
    }

    pub(crate) fn settings(&self) -> &'s Settings {
        &self.input.settings
    }

    pub(crate) fn options(&self) -> &'s Options {
        &self.input.options
    }
}
