//! Variable declarations and parameter lists.

use ferrosol_source::{Span, code};
use ferrosol_target::Release;

use super::{List, Parse, Parser};
use crate::Feature;
use crate::ast::{
    DataLocation, Item, NodeId, ParameterList, TypeName, TypeNameKind, Variable,
    VariableMutability, Visibility,
};
use crate::token::TokenKind;

/// Where a variable is declared, which decides what its declaration may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum VariableRole {
    File,
    State,
    Field,
    /// A field of an enum's variant.
    Payload,
    Local,
    Parameter,
    EventParameter,
    ErrorParameter,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn variable_item(&mut self, role: VariableRole) -> Parse<Item<'a>> {
        let variable = self.variable(role, None)?;
        self.expect(TokenKind::Semicolon)?;
        Ok(Item::Variable(self.alloc(variable)))
    }

    /// `ty` is the type, if it had to be read to tell a declaration from an expression.
    pub(super) fn variable(
        &mut self,
        role: VariableRole,
        ty: Option<&'a TypeName<'a>>,
    ) -> Parse<Variable<'a>> {
        let doc = self.doc();
        let start = self.here();
        let is_comptime = role == VariableRole::Parameter && self.eat(TokenKind::Comptime);
        let is_part = matches!(role, VariableRole::Field | VariableRole::Payload);
        let ty = ty.map_or_else(
            || {
                if is_part {
                    self.located_type()
                } else {
                    self.type_name()
                }
            },
            Ok,
        )?;
        if role == VariableRole::State
            && self.at(TokenKind::LBrace)
            && matches!(ty.kind, TypeNameKind::Function(_))
        {
            return Err(self.fatal(
                code::UNNAMED_FUNCTION,
                "A function needs a name. For a fallback, write `fallback()` or `receive()`.",
            ));
        }
        let mut variable = Variable {
            doc,
            is_comptime,
            ..Variable::unnamed(NodeId(0), ty)
        };
        while self.variable_specifier(role, &mut variable)? {
            variable.span = self.since(ty.span);
        }
        let needs_name = matches!(
            role,
            VariableRole::File | VariableRole::State | VariableRole::Field | VariableRole::Local
        );
        if needs_name || self.at(TokenKind::Ident) {
            variable.name = Some(self.ident()?);
            variable.span = self.since(ty.span);
        }
        if matches!(role, VariableRole::File | VariableRole::State) && self.eat(TokenKind::Assign) {
            let value = self.boxed_expr()?;
            (variable.value, variable.span) = (Some(value), ty.span.to(value.span));
        }
        Ok(Variable {
            id: self.id(),
            span: if is_comptime {
                start.to(variable.span)
            } else {
                variable.span
            },
            ..variable
        })
    }

    /// Takes one of the words between a variable's type and its name, if one is next.
    fn variable_specifier(
        &mut self,
        role: VariableRole,
        variable: &mut Variable<'a>,
    ) -> Parse<bool> {
        match (self.token.kind, role) {
            (TokenKind::Visibility(given), VariableRole::State)
                if given != Visibility::External =>
            {
                self.specifier(
                    &mut variable.visibility,
                    given,
                    code::REPEATED_VARIABLE_VISIBILITY,
                    "a visibility",
                );
            }
            (TokenKind::Override, VariableRole::State) => {
                self.override_specifier(&mut variable.overrides, code::REPEATED_VARIABLE_OVERRIDE)?
            }
            (TokenKind::Location(given), VariableRole::Local | VariableRole::Parameter) => {
                self.specifier(
                    &mut variable.location,
                    given,
                    code::REPEATED_DATA_LOCATION,
                    "a data location",
                );
            }
            (TokenKind::Location(DataLocation::Code), VariableRole::State) => {
                self.specifier(
                    &mut variable.location,
                    DataLocation::Code,
                    code::REPEATED_DATA_LOCATION,
                    "a data location",
                );
            }
            // `transient` is also a valid name.
            (TokenKind::Ident, VariableRole::State)
                if self.at_word("transient")
                    && !matches!(self.peek(), [TokenKind::Assign | TokenKind::Semicolon]) =>
            {
                self.require_feature(Feature::TRANSIENT_VARIABLES, code::UNEXPECTED_TOKEN)?;
                self.specifier(
                    &mut variable.location,
                    DataLocation::Transient,
                    code::REPEATED_DATA_LOCATION,
                    "a data location",
                );
            }
            (TokenKind::Indexed, VariableRole::EventParameter) => {
                if std::mem::replace(&mut variable.indexed, true)
                    && self.target.release >= Release(18)
                {
                    self.repeated(code::REPEATED_INDEXED, "`indexed`");
                }
                self.advance();
            }
            (word @ (TokenKind::Constant | TokenKind::Immutable), _) => {
                if variable.mutability != VariableMutability::Mutable {
                    self.repeated(
                        code::REPEATED_VARIABLE_MUTABILITY,
                        "`constant` or `immutable`",
                    );
                }
                variable.mutability = if word == TokenKind::Constant {
                    VariableMutability::Constant
                } else {
                    VariableMutability::Immutable
                };
                self.advance();
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn parameters(&mut self, role: VariableRole) -> Parse<ParameterList<'a>> {
        self.parameter_list(role, true)
    }

    pub(super) fn parameter_list(
        &mut self,
        role: VariableRole,
        may_be_empty: bool,
    ) -> Parse<ParameterList<'a>> {
        let start = self.here();
        self.expect(TokenKind::LParen)?;
        let mut variables = List::new();
        if !may_be_empty || !self.at(TokenKind::RParen) {
            variables.push(self.variable(role, None)?);
        }
        while !self.eat(TokenKind::RParen) {
            let comma = self.here();
            if !self.eat(TokenKind::Comma) {
                return Err(self.expected(code::UNEXPECTED_TOKEN, "`,` or `)`"));
            }
            if self.at(TokenKind::RParen) {
                return Err(self.fatal_at(
                    code::TRAILING_COMMA_IN_PARAMETERS,
                    comma,
                    "No parameter follows this comma. Remove it.",
                ));
            }
            variables.push(self.variable(role, None)?);
        }
        Ok(ParameterList {
            id: self.id(),
            span: self.since(start),
            variables: self.slice(&variables),
        })
    }

    pub(super) fn returns(&mut self) -> Parse<ParameterList<'a>> {
        if self.eat(TokenKind::Returns) {
            self.parameter_list(VariableRole::Parameter, false)
        } else {
            Ok(self.no_parameters())
        }
    }

    /// The node for a list that is left out.
    pub(super) fn no_parameters(&mut self) -> ParameterList<'a> {
        ParameterList {
            id: self.id(),
            span: Span {
                end: self.token.start,
                ..self.here()
            },
            variables: &[],
        }
    }
}
