//! Type names.

use ferrosol_source::{ErrorType, Span, code};

use super::declarations::Specifiers;
use super::variables::VariableRole;
use super::{LEVEL, Parse, Parser};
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

    pub(super) fn type_node(&mut self, span: Span, kind: TypeNameKind<'a>) -> &'a TypeName<'a> {
        let id = self.id();
        self.alloc(TypeName { id, span, kind })
    }

    pub(super) fn type_name(&mut self) -> Parse<&'a TypeName<'a>> {
        self.descend(LEVEL, |parser| {
            let ty = match parser.token.kind {
                TokenKind::Elementary(elementary) => parser.elementary_type(elementary),
                TokenKind::Ident => parser.path().and_then(|path| parser.declared_type(path))?,
                TokenKind::Mapping => parser.mapping_type()?,
                TokenKind::Function => parser.function_type()?,
                _ => return Err(parser.expected(code::EXPECTED_TYPE, "a type")),
            };
            parser.arrays_of(ty)
        })
    }

    /// Reads the pairs of brackets after a type.
    pub(super) fn arrays_of(&mut self, mut ty: &'a TypeName<'a>) -> Parse<&'a TypeName<'a>> {
        loop {
            if self.is_next()
                && matches!(self.token.kind, TokenKind::Location(_))
                && self.peek() == [TokenKind::LBracket]
            {
                ty = self.with_location(ty);
            }
            if !self.eat(TokenKind::LBracket) {
                return Ok(ty);
            }
            self.deepen(LEVEL)?;
            let length = self.expr_unless_at(TokenKind::RBracket)?;
            self.expect(TokenKind::RBracket)?;
            ty = self.type_node(
                self.since(ty.span),
                TypeNameKind::Array {
                    element: ty,
                    length,
                },
            );
        }
    }

    /// A type that may end in a location.
    pub(super) fn located_type(&mut self) -> Parse<&'a TypeName<'a>> {
        self.type_name().map(|ty| self.with_location(ty))
    }

    fn with_location(&mut self, ty: &'a TypeName<'a>) -> &'a TypeName<'a> {
        let (TokenKind::Location(location), true) = (self.token.kind, self.is_next()) else {
            return ty;
        };
        self.advance();
        self.type_node(self.since(ty.span), TypeNameKind::Located { ty, location })
    }

    /// A name, with its type arguments if any follow.
    pub(super) fn declared_type(&mut self, path: Path<'a>) -> Parse<&'a TypeName<'a>> {
        let kind = match self.type_arguments()? {
            [] => TypeNameKind::Named(path),
            arguments => TypeNameKind::Instance {
                generic: self.alloc(path),
                arguments,
            },
        };
        Ok(self.type_node(self.since(path.span), kind))
    }

    /// Takes the keyword of an elementary type, and nothing after it.
    pub(super) fn bare_elementary_type(&mut self, elementary: Elementary) -> &'a TypeName<'a> {
        let span = self.here();
        self.advance();
        self.type_node(span, TypeNameKind::Elementary(elementary))
    }

    fn elementary_type(&mut self, mut elementary: Elementary) -> &'a TypeName<'a> {
        let start = self.here();
        self.advance();
        if let TokenKind::Mutability(mutability) = self.token.kind {
            match (&mut elementary, mutability) {
                (Elementary::Address { payable }, Mutability::Payable) => *payable = true,
                (Elementary::Address { .. }, _) => {
                    let message = "An address is either plain or `payable`: `pure` and `view` are for functions.";
                    self.report(
                        ErrorType::Type,
                        code::INVALID_ADDRESS_MUTABILITY,
                        start.to(self.here()),
                        message,
                    );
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
        self.type_node(self.since(start), TypeNameKind::Elementary(elementary))
    }

    fn mapping_type(&mut self) -> Parse<&'a TypeName<'a>> {
        let start = self.here();
        self.advance();
        self.expect(TokenKind::LParen)?;
        let key = *match self.token.kind {
            TokenKind::Elementary(elementary) => self.bare_elementary_type(elementary),
            TokenKind::Ident => self.path().and_then(|path| self.declared_type(path))?,
            _ => {
                return Err(self.expected(
                    code::EXPECTED_MAPPING_KEY,
                    "an elementary or named type for the keys",
                ));
            }
        };
        let key_name = self.name_in_mapping()?;
        self.expect(TokenKind::DoubleArrow)?;
        let value = *self.located_type()?;
        let value_name = self.name_in_mapping()?;
        self.expect(TokenKind::RParen)?;
        let mapping = self.alloc(MappingTypeName {
            key,
            key_name,
            value,
            value_name,
        });
        Ok(self.type_node(self.since(start), TypeNameKind::Mapping(mapping)))
    }

    fn name_in_mapping(&mut self) -> Parse<Option<Ident<'a>>> {
        if self.at(TokenKind::Ident) {
            self.require_feature(Feature::NAMES_IN_MAPPINGS, code::UNEXPECTED_TOKEN)?;
        }
        Ok(self.optional_ident())
    }

    fn function_type(&mut self) -> Parse<&'a TypeName<'a>> {
        let start = self.here();
        self.advance();
        let parameters = self.parameters(VariableRole::Parameter)?;
        let mut specifiers = Specifiers::default();
        loop {
            // In `function() external public f`, the second visibility is the variable's.
            let is_for_variable = matches!(self.token.kind, TokenKind::Visibility(_))
                && matches!(
                    specifiers.visibility,
                    Some(Visibility::External | Visibility::Internal)
                );
            if is_for_variable || !self.type_specifier(&mut specifiers) {
                break;
            }
        }
        let function = FunctionTypeName {
            parameters,
            returns: self.returns()?,
            visibility: specifiers.visibility,
            mutability: specifiers.mutability.unwrap_or(Mutability::NonPayable),
        };
        // solc's range for a function type takes in the token after it.
        Ok(self.type_node(
            start.to(self.here()),
            TypeNameKind::Function(self.alloc(function)),
        ))
    }
}
