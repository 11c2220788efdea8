//! Checks `match` statements and the types of their patterns.

use ferrosol_source::{Span, code};
use ferrosol_syntax::ast::{self, PatternKind};
use ferrosol_target::U256;

use super::exhaustiveness::PatternMatrix;
use crate::check::Checker;
use crate::hir::{Arm, Expr, ExprKind, Pattern, StmtKind, TypeDefinition};
use crate::names::Symbol;
use crate::ty::{Ty, TyKind};

impl<'a> Checker<'_, 'a> {
    /// Checks a `match`. Exhaustiveness is checked only if all of its patterns are well typed.
    pub(in crate::check) fn next_match_statement(
        &mut self,
        span: Span,
        values: &'a [ast::Expr<'a>],
        arms: &'a [ast::Arm<'a>],
    ) -> StmtKind<'a> {
        let values: Vec<Expr> = values
            .iter()
            .map(|value| self.check_scrutinee(value))
            .collect();
        let types: Vec<Ty> = values.iter().map(|value| value.ty).collect();
        let mut is_typed = !types.iter().any(|ty| ty.is_error());
        let mut checked = Vec::new();
        for arm in arms {
            self.open_block(arm.patterns.iter().flat_map(ast::Pattern::variables), true);
            let patterns = match arm.patterns {
                []
                | [
                    ast::Pattern {
                        kind: PatternKind::Any,
                        ..
                    },
                ] => Some(self.alloc_slice(&vec![Pattern::Any; types.len()])),
                written => self.check_patterns(
                    written[0].span.to(written[written.len() - 1].span),
                    written,
                    &types,
                ),
            };
            is_typed &= patterns.is_some();
            checked.push(Arm {
                span: arm.span,
                patterns: patterns.unwrap_or_default(),
                block: self.check_block(&arm.block),
            });
            self.locals.close_block();
            for id in patterns.into_iter().flatten().flat_map(Pattern::locals) {
                self.check_unused_binding(id);
            }
        }
        if is_typed && self.check_exhaustiveness(span, &checked, &types).is_none() {
            self.report.type_error(
                code::MATCH_TOO_COMPLEX,
                span,
                "This `match` has too many combinations to check. Split it \
                    into nested ones.",
            );
        }
        StmtKind::Match {
            values: self.alloc_slice(&values),
            arms: self.alloc_slice(&checked),
        }
    }

    /// Checks a value that is matched. A number literal becomes a `uint256` or an `int256`.
    fn check_scrutinee(&mut self, value: &'a ast::Expr<'a>) -> Expr<'a> {
        let operand = self.check_read(value);
        let mobile = self.declarations.mobile_type(operand.ty());
        let Some(ty) = mobile.filter(|ty| ty.is_nameable() || ty.is_error()) else {
            let message = "This is not one value. To match several, list them as in \
                `match (a, b)`.";
            return self
                .fatal_error(code::PATTERN_MISMATCH, value.span, message)
                .expr;
        };
        let ty = match operand.ty().rational() {
            Some(number) => Ty::int(number.is_negative(), 256),
            None => ty,
        };
        self.convert(operand.expr, ty)
    }

    /// Reports unreachable arms and unmatched values. Returns `None` if the search is too
    /// expensive.
    fn check_exhaustiveness(
        &mut self,
        span: Span,
        arms: &[Arm<'a>],
        types: &[Ty<'a>],
    ) -> Option<()> {
        let mut matrix = PatternMatrix::new(self.declarations, types);
        for arm in arms {
            if matrix.find_witness(arm.patterns)?.is_none() {
                self.report.type_error(
                    code::UNREACHABLE_ARM,
                    arm.span,
                    "The arms before this one take all that it could. Remove it, \
                        or move it up.",
                );
            }
            matrix.add(arm.patterns);
        }
        if let Some(missing) = matrix.find_witness(&vec![Pattern::Any; types.len()])? {
            self.report.type_error(
                code::NON_EXHAUSTIVE_MATCH,
                span,
                format!("No arm fits `{missing}`. Add a `case` for it, or a `default`."),
            );
        }
        Some(())
    }

    /// Checks one pattern for each type. Returns `None` after an error, but declares the names
    /// anyway.
    fn check_patterns(
        &mut self,
        span: Span,
        written: &'a [ast::Pattern<'a>],
        types: &[Ty<'a>],
    ) -> Option<&'a [Pattern<'a>]> {
        let fits = written.len() == types.len();
        if !fits {
            self.report.type_error(
                code::PATTERN_MISMATCH,
                span,
                format!(
                    "There are {} patterns here for {} values. Write one for each, \
                        with `_` for any value.",
                    written.len(),
                    types.len()
                ),
            );
        }
        let mut patterns = Vec::with_capacity(written.len());
        for (index, pattern) in written.iter().enumerate() {
            let ty = if fits { types[index] } else { Ty::ERROR };
            patterns.extend(self.check_pattern(pattern, ty));
        }
        (fits && patterns.len() == written.len()).then(|| self.alloc_slice(&patterns))
    }

    /// Checks a pattern against the type of the value that it matches, and declares its variables.
    /// Returns `None` after an error.
    fn check_pattern(&mut self, pattern: &'a ast::Pattern<'a>, ty: Ty<'a>) -> Option<Pattern<'a>> {
        let declarations = self.declarations;
        self.annotate_type(pattern.id, ty);
        let message = match pattern.kind {
            PatternKind::Any => return Some(Pattern::Any),
            PatternKind::Name(variable) => {
                self.annotate_type(variable.id, ty);
                self.check_binding_name(variable, ty);
                return Some(Pattern::Bind(self.locals.activate(variable, ty)));
            }
            PatternKind::Literal(literal) => {
                let operand = self.check_read(literal);
                let fits = matches!(*ty, TyKind::Int { .. } | TyKind::Bool)
                    && declarations.converts_implicitly(operand.ty(), ty);
                match operand.expr.kind {
                    ExprKind::Word(word) if fits => return Some(Pattern::Word(word)),
                    _ => format!(
                        "This is not a literal of `{}`. Write one, or a name.",
                        self.show(ty)
                    ),
                }
            }
            PatternKind::Variant {
                ref enumeration,
                variant,
                fields,
            } => match self.find_variant(enumeration, variant.text, ty) {
                Ok((tag, declared)) => {
                    self.check_field_order(declared.fields, fields);
                    return self.check_variant_pattern(pattern.span, ty, tag, fields);
                }
                Err(message) => message,
            },
        };

        // The variables are declared anyway, so that their uses cause no further errors.
        for variable in pattern.variables() {
            self.locals.activate(variable, Ty::ERROR);
        }
        if !ty.is_error() {
            self.report
                .type_error(code::PATTERN_MISMATCH, pattern.span, message);
        }
        None
    }

    /// Finds the tag and the declaration of the variant `enumeration.name`, which must belong to
    /// the matched type `ty`. Otherwise returns the error message.
    fn find_variant(
        &mut self,
        enumeration: &ast::Path<'a>,
        name: &str,
        ty: Ty<'a>,
    ) -> Result<(usize, &'a ast::Variant<'a>), String> {
        let named = self.resolve_path(enumeration).and_then(Symbol::definition);
        let id = match self.declarations.type_definition(ty) {
            Some((own @ TypeDefinition::Enum(id), _)) if named == Some(own) => id,
            _ => {
                let ty = self.show(ty);
                return Err(format!(
                    "The value here is `{ty}`. Write a pattern of that type."
                ));
            }
        };

        let variants = self.declarations.enums[id].syntax.variants;
        match variants
            .iter()
            .position(|variant| variant.name.text == name)
        {
            Some(tag) => Ok((tag, &variants[tag])),
            None => {
                let ty = self.show(ty);
                Err(format!(
                    "`{ty}` has no variant `{name}`. Name one of its own."
                ))
            }
        }
    }

    /// Checks the field patterns of the variant `tag`. A variant of a plain enum is matched as a
    /// number.
    fn check_variant_pattern(
        &mut self,
        span: Span,
        ty: Ty<'a>,
        tag: usize,
        fields: &'a [ast::Pattern<'a>],
    ) -> Option<Pattern<'a>> {
        self.next_forbid_foreign_linear(span, ty);
        let fields =
            self.check_patterns(span, fields, &self.declarations.variant_fields(ty, tag))?;
        Some(if let TyKind::DataEnum(_) = *ty {
            Pattern::Variant {
                tag: tag as u8,
                fields,
            }
        } else {
            Pattern::Word(self.alloc(U256::from(tag)))
        })
    }
}
