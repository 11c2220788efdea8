//! Type names.

use ferrosol_source::{Span, code};

use super::declarations::Specifiers;
use super::variables::VariableRole;
use super::{NESTING_COST, ParseResult, Parser};
use crate::Feature;
use crate::ast::{
    Elementary, FunctionTypeName, Ident, MappingTypeName, Mutability, Path, TypeName, TypeNameKind,
    Visibility,
};
use crate::token::TokenKind;

impl<'a> Parser<'a, '_> {
    /// Whether a type may start at the current token.
    pub(super) fn at_type(&self) -> bool {
        matches!(
            self.token.kind,
            TokenKind::Ident | TokenKind::Elementary(_) | TokenKind::Mapping | TokenKind::Function
        )
    }

    pub(super) fn make_type(&mut self, span: Span, kind: TypeNameKind<'a>) -> &'a TypeName<'a> {
        let id = self.next_id();
        self.alloc(TypeName { id, span, kind })
    }

    pub(super) fn parse_type_name(&mut self) -> ParseResult<&'a TypeName<'a>> {
        self.descend(NESTING_COST, |parser| {
            let ty = match parser.token.kind {
                TokenKind::Elementary(elementary) => parser.parse_elementary_type(elementary),
                TokenKind::Ident => parser
                    .parse_path()
                    .and_then(|path| parser.parse_declared_type(path))?,
                TokenKind::Mapping => parser.parse_mapping_type()?,
                TokenKind::Function => parser.parse_function_type()?,
                _ => return Err(parser.expected(code::EXPECTED_TYPE, "a type")),
            };
            parser.parse_array_suffixes(ty)
        })
    }

    /// Reads the pairs of brackets after a type.
    pub(super) fn parse_array_suffixes(
        &mut self,
        mut ty: &'a TypeName<'a>,
    ) -> ParseResult<&'a TypeName<'a>> {
        loop {
            if self.is_next()
                && matches!(self.token.kind, TokenKind::Location(_))
                && self.peek() == [TokenKind::LBracket]
            {
                ty = self.parse_location_suffix(ty);
            }
            if !self.eat(TokenKind::LBracket) {
                return Ok(ty);
            }
            self.deepen(NESTING_COST)?;
            let length = self.parse_expr_unless_at(TokenKind::RBracket)?;
            self.expect(TokenKind::RBracket)?;
            ty = self.make_type(
                self.span_from(ty.span),
                TypeNameKind::Array {
                    element: ty,
                    length,
                },
            );
        }
    }

    /// A type that may end in a location.
    pub(super) fn parse_located_type(&mut self) -> ParseResult<&'a TypeName<'a>> {
        self.parse_type_name()
            .map(|ty| self.parse_location_suffix(ty))
    }

    /// Parses the data location after `ty`, if one follows. Only `next` has locations within types.
    fn parse_location_suffix(&mut self, ty: &'a TypeName<'a>) -> &'a TypeName<'a> {
        match self.token.kind {
            TokenKind::Location(location) if self.is_next() => {
                self.advance();
                self.make_type(
                    self.span_from(ty.span),
                    TypeNameKind::Located { ty, location },
                )
            }
            _ => ty,
        }
    }

    /// Builds the user-defined type that `path` names, with its type arguments if any follow.
    pub(super) fn parse_declared_type(&mut self, path: Path<'a>) -> ParseResult<&'a TypeName<'a>> {
        let kind = match self.parse_type_arguments()? {
            [] => TypeNameKind::Named(path),
            arguments => TypeNameKind::Instance {
                generic: self.alloc(path),
                arguments,
            },
        };
        Ok(self.make_type(self.span_from(path.span), kind))
    }

    /// Takes the keyword of an elementary type, and nothing after it.
    pub(super) fn parse_bare_elementary_type(
        &mut self,
        elementary: Elementary,
    ) -> &'a TypeName<'a> {
        let span = self.token_span();
        self.advance();
        self.make_type(span, TypeNameKind::Elementary(elementary))
    }

    /// Parses an elementary type, with the `payable` of `address payable`.
    fn parse_elementary_type(&mut self, mut elementary: Elementary) -> &'a TypeName<'a> {
        let start = self.token_span();
        self.advance();
        if let TokenKind::Mutability(mutability) = self.token.kind {
            match (&mut elementary, mutability) {
                (Elementary::Address { payable }, Mutability::Payable) => *payable = true,
                (Elementary::Address { .. }, _) => {
                    self.invalid_address_types.push(start.to(self.token_span()))
                }
                _ => self.error(
                    code::MUTABILITY_ON_NON_ADDRESS,
                    format!(
                        "`{}` does not apply to this type. Remove it.",
                        self.token_text()
                    ),
                ),
            }
            self.advance();
        }
        self.make_type(self.span_from(start), TypeNameKind::Elementary(elementary))
    }

    fn parse_mapping_type(&mut self) -> ParseResult<&'a TypeName<'a>> {
        let start = self.token_span();
        self.advance();
        self.expect(TokenKind::LParen)?;
        let key = *match self.token.kind {
            TokenKind::Elementary(elementary) => self.parse_bare_elementary_type(elementary),
            TokenKind::Ident => self
                .parse_path()
                .and_then(|path| self.parse_declared_type(path))?,
            _ => {
                return Err(self.expected(
                    code::EXPECTED_MAPPING_KEY,
                    "an elementary or named type for the keys",
                ));
            }
        };
        let key_name = self.parse_name_in_mapping()?;
        self.expect(TokenKind::DoubleArrow)?;
        let value = *self.parse_located_type()?;
        let value_name = self.parse_name_in_mapping()?;
        self.expect(TokenKind::RParen)?;
        let mapping = self.alloc(MappingTypeName {
            key,
            key_name,
            value,
            value_name,
        });
        Ok(self.make_type(self.span_from(start), TypeNameKind::Mapping(mapping)))
    }

    fn parse_name_in_mapping(&mut self) -> ParseResult<Option<Ident<'a>>> {
        if self.at(TokenKind::Ident) {
            self.require_feature(Feature::NAMES_IN_MAPPINGS, code::UNEXPECTED_TOKEN)?;
        }
        Ok(self.parse_optional_ident())
    }

    fn parse_function_type(&mut self) -> ParseResult<&'a TypeName<'a>> {
        let start = self.token_span();
        self.advance();
        let parameters = self.parse_parameters(VariableRole::Parameter)?;
        let mut specifiers = Specifiers::default();
        loop {
            // In `function() external public f`, the second visibility is the variable's.
            let is_for_variable = matches!(self.token.kind, TokenKind::Visibility(_))
                && matches!(
                    specifiers.visibility,
                    Some(Visibility::External | Visibility::Internal)
                );
            if is_for_variable || !self.eat_type_specifier(&mut specifiers) {
                break;
            }
        }
        let function = FunctionTypeName {
            parameters,
            returns: self.parse_returns()?,
            visibility: specifiers.visibility,
            mutability: specifiers.mutability.unwrap_or(Mutability::NonPayable),
        };
        // solc's range for a function type includes the token after it.
        Ok(self.make_type(
            start.to(self.token_span()),
            TypeNameKind::Function(self.alloc(function)),
        ))
    }
}
