//! Variable declarations and parameter lists.

use ferrosol_source::{Span, code};
use ferrosol_target::Release;

use super::{ParseResult, Parser, SmallList};
use crate::Feature;
use crate::ast::{
    Item, LocationKeyword, NodeId, ParameterList, TypeName, TypeNameKind, Variable,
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
    pub(super) fn parse_variable_item(&mut self, role: VariableRole) -> ParseResult<Item<'a>> {
        let variable = self.parse_variable(role, None)?;
        self.expect(TokenKind::Semicolon)?;
        Ok(Item::Variable(self.alloc(variable)))
    }

    /// Parses the declaration of a variable.
    ///
    /// `ty` is its type, if that had to be parsed to tell the declaration from an expression.
    pub(super) fn parse_variable(
        &mut self,
        role: VariableRole,
        ty: Option<&'a TypeName<'a>>,
    ) -> ParseResult<Variable<'a>> {
        let doc = self.take_doc();
        let start = self.token_span();
        let is_comptime = role == VariableRole::Parameter && self.eat(TokenKind::Comptime);
        let is_field = matches!(role, VariableRole::Field | VariableRole::Payload);
        let ty = match ty {
            Some(ty) => ty,
            None if is_field => self.parse_located_type()?,
            None => self.parse_type_name()?,
        };

        // `function() { .. }` is how a fallback function was written before 0.6.0.
        if role == VariableRole::State
            && self.at(TokenKind::LBrace)
            && matches!(ty.kind, TypeNameKind::Function(_))
        {
            return Err(self.fatal(
                code::UNNAMED_FUNCTION,
                "A function needs a name. For a fallback, write `fallback()` or `receive()`.",
            ));
        }
        // The span grows with each part that is present, and the id is assigned last.
        let mut variable = Variable {
            doc,
            is_comptime,
            ..Variable::unnamed(NodeId(0), ty)
        };
        while self.eat_variable_specifier(role, &mut variable)? {
            variable.span = self.span_from(ty.span);
        }
        let needs_name = matches!(
            role,
            VariableRole::File | VariableRole::State | VariableRole::Field | VariableRole::Local
        );
        if needs_name || self.at(TokenKind::Ident) {
            variable.name = Some(self.parse_ident()?);
            variable.span = self.span_from(ty.span);
        }
        if matches!(role, VariableRole::File | VariableRole::State) && self.eat(TokenKind::Assign) {
            let value = self.parse_boxed_expr()?;
            variable.value = Some(value);
            variable.span = ty.span.to(value.span);
        }
        if is_comptime {
            variable.span = start.to(variable.span);
        }
        variable.id = self.next_id();
        Ok(variable)
    }

    /// Takes one of the words between a variable's type and its name, if one is next.
    fn eat_variable_specifier(
        &mut self,
        role: VariableRole,
        variable: &mut Variable<'a>,
    ) -> ParseResult<bool> {
        match (self.token.kind, role) {
            (TokenKind::Visibility(given), VariableRole::State)
                if given != Visibility::External =>
            {
                self.take_specifier(
                    &mut variable.visibility,
                    given,
                    code::REPEATED_VARIABLE_VISIBILITY,
                    "a visibility",
                );
            }
            (TokenKind::Override, VariableRole::State) => self.parse_override_specifier(
                &mut variable.overrides,
                code::REPEATED_VARIABLE_OVERRIDE,
            )?,
            (TokenKind::Location(given), VariableRole::Local | VariableRole::Parameter)
            | (TokenKind::Location(given @ LocationKeyword::Code), VariableRole::State) => {
                self.take_location(variable, given);
            }
            // `transient` is also a valid name.
            (TokenKind::Ident, VariableRole::State)
                if self.at_word("transient")
                    && !matches!(self.peek(), [TokenKind::Assign | TokenKind::Semicolon]) =>
            {
                self.require_feature(Feature::TRANSIENT_VARIABLES, code::UNEXPECTED_TOKEN)?;
                self.take_location(variable, LocationKeyword::Transient);
            }
            (TokenKind::Indexed, VariableRole::EventParameter) => {
                // Older releases accept a repeated `indexed`.
                if variable.is_indexed && self.target.release >= Release(18) {
                    self.report_repeated(code::REPEATED_INDEXED, "`indexed`");
                }
                variable.is_indexed = true;
                self.advance();
            }
            (TokenKind::Constant, _) => {
                self.take_mutability(variable, VariableMutability::Constant)
            }
            (TokenKind::Immutable, _) => {
                self.take_mutability(variable, VariableMutability::Immutable)
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn take_location(&mut self, variable: &mut Variable<'a>, location: LocationKeyword) {
        let code = code::REPEATED_DATA_LOCATION;
        self.take_specifier(&mut variable.location, location, code, "a data location");
    }

    fn take_mutability(&mut self, variable: &mut Variable<'a>, mutability: VariableMutability) {
        if variable.mutability != VariableMutability::Mutable {
            self.report_repeated(
                code::REPEATED_VARIABLE_MUTABILITY,
                "`constant` or `immutable`",
            );
        }
        variable.mutability = mutability;
        self.advance();
    }

    pub(super) fn parse_parameters(
        &mut self,
        role: VariableRole,
    ) -> ParseResult<ParameterList<'a>> {
        self.parse_parameter_list(role, true)
    }

    pub(super) fn parse_parameter_list(
        &mut self,
        role: VariableRole,
        may_be_empty: bool,
    ) -> ParseResult<ParameterList<'a>> {
        let start = self.token_span();
        self.expect(TokenKind::LParen)?;
        let mut variables = SmallList::new();
        if !may_be_empty || !self.at(TokenKind::RParen) {
            variables.push(self.parse_variable(role, None)?);
        }
        while !self.eat(TokenKind::RParen) {
            let comma = self.token_span();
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
            variables.push(self.parse_variable(role, None)?);
        }
        Ok(ParameterList {
            id: self.next_id(),
            span: self.span_from(start),
            variables: self.alloc_slice(&variables),
        })
    }

    pub(super) fn parse_returns(&mut self) -> ParseResult<ParameterList<'a>> {
        if self.eat(TokenKind::Returns) {
            self.parse_parameter_list(VariableRole::Parameter, false)
        } else {
            Ok(self.make_empty_parameter_list())
        }
    }

    /// Builds the node for a list that is left out. Its range is empty, at the current token.
    pub(super) fn make_empty_parameter_list(&mut self) -> ParameterList<'a> {
        ParameterList {
            id: self.next_id(),
            span: Span {
                end: self.token.start,
                ..self.token_span()
            },
            variables: &[],
        }
    }
}
