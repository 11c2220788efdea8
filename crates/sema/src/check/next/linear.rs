//! Where a value of a linear type may be kept, and who may make one. That it is used exactly once
//! is checked later, on the whole program.

use ferrosol_source::{Span, code};

use super::NextIn;
use crate::check::Checker;
use crate::ty::Ty;

impl<'a> Checker<'_, 'a> {
    /// Rejects `ty` if it is linear, and returns whether it is. `role` completes the message "it
    /// cannot ..", as in "be in a struct".
    pub(in crate::check) fn next_forbid_linear(
        &mut self,
        span: Span,
        ty: Ty<'a>,
        role: &str,
    ) -> bool {
        let is_linear = self.next_applies(NextIn::AnyFile) && self.declarations.is_linear(ty);
        if is_linear {
            let message = format!(
                "`{}` is linear, so it cannot {role}. Keep it in a local \
                    variable, a parameter, a result or a `linear enum`.",
                self.show(ty)
            );
            self.report.type_error(code::LINEAR_ESCAPES, span, message);
        }
        is_linear
    }

    /// Rejects making or taking apart a linear value outside the file that declares its type.
    pub(in crate::check) fn next_forbid_foreign_linear(&mut self, span: Span, ty: Ty<'a>) {
        if self.declarations.is_linear(ty)
            && self
                .declarations
                .declaring_scope(ty)
                .is_some_and(|home| home.file != self.scope.file)
        {
            let message = format!(
                "Only the file that declares `{}` may make it or take it \
                    apart. Call a function of that file.",
                self.show(ty)
            );
            self.report
                .type_error(code::LINEAR_OUTSIDE_ITS_FILE, span, message);
        }
    }
}
