//! Type parameters and arguments, traits and their implementations (`next` only).

use ferrosol_source::code;

use super::{ParseResult, Parser};
use crate::ast::{
    BinaryOp, Function, Generics, Impl, Item, Trait, TraitBound, TypeName, TypeParameter,
};
use crate::token::TokenKind;

/// The token `<`.
pub(super) const LEFT_ANGLE: TokenKind = TokenKind::Binary(BinaryOp::Lt);
/// How far the parser follows a possible list of types before it takes `<` for a comparison.
const MAX_LOOKAHEAD_TOKENS: usize = 1024;

impl<'a> Parser<'a, '_> {
    /// Parses a list in angle brackets. The list is empty if none opens here, and always in classic
    /// Solidity.
    fn parse_angled<T: Copy>(
        &mut self,
        item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<&'a [T]> {
        if !(self.is_next() && self.eat(LEFT_ANGLE)) {
            return Ok(&[]);
        }
        let items = self.parse_separated(TokenKind::Comma, item)?;
        if !self.token_text().starts_with('>') {
            return Err(self.expected(code::UNEXPECTED_TOKEN, "`,` or `>`"));
        }
        // The rest of a token such as `>>` is read again.
        self.previous_end = self.token.start + 1;
        self.relex_as(self.grammar);
        Ok(items)
    }

    pub(super) fn parse_type_parameters(&mut self) -> ParseResult<&'a [TypeParameter<'a>]> {
        self.parse_angled(|parser| {
            Ok(TypeParameter {
                name: parser.parse_ident()?,
                id: parser.next_id(),
            })
        })
    }

    pub(super) fn parse_type_arguments(&mut self) -> ParseResult<&'a [TypeName<'a>]> {
        self.parse_angled(|parser| parser.parse_located_type().copied())
    }

    /// Reads the `where` clause, if there is one.
    pub(super) fn parse_generics(
        &mut self,
        parameters: &'a [TypeParameter<'a>],
    ) -> ParseResult<Generics<'a>> {
        let bound = |parser: &mut Self| {
            let parameter = parser.parse_ident()?;
            parser.expect(TokenKind::Colon)?;
            Ok(TraitBound {
                parameter,
                required: parser.parse_path()?,
            })
        };
        let bounds = if self.eat(TokenKind::Where) {
            self.parse_separated(TokenKind::Comma, bound)?
        } else {
            &[]
        };
        Ok(Generics { parameters, bounds })
    }

    /// If a list of type arguments seems to open here, returns the tokens that follow it.
    ///
    /// The test is only that the angle brackets balance and enclose tokens that can occur in types.
    pub(super) fn after_type_arguments(&self) -> Option<impl Iterator<Item = TokenKind> + use<'a>> {
        use TokenKind::*;
        if !self.is_next() || !self.at(LEFT_ANGLE) {
            return None;
        }
        let mut lexer = self.lexer.clone();
        let mut tokens =
            std::iter::repeat_with(move || lexer.next_token().kind).take(MAX_LOOKAHEAD_TOKENS);
        let mut depth = 1_u32;
        let mut previous = LEFT_ANGLE;
        while depth > 0 {
            let kind = tokens.next()?;
            match kind {
                LEFT_ANGLE => depth += 1,
                Binary(BinaryOp::Gt) => depth -= 1,
                Binary(BinaryOp::Shr) => depth = depth.checked_sub(2)?,
                Binary(BinaryOp::UnsignedShr) => depth = depth.checked_sub(3)?,
                LBracket => skip_group(&mut tokens)?,
                LParen if matches!(previous, Mapping | Function | Returns) => {
                    skip_group(&mut tokens)?
                }
                Ident | Dot | Comma | Elementary(_) | Location(_) | Mapping | Function
                | Returns | Mutability(_) | Visibility(_) => {}
                _ => return None,
            }
            previous = kind;
        }
        Some(tokens)
    }

    /// Whether the `<` here, in an expression, opens type arguments. It does if the list is
    /// followed by `(`, `.`, `)`, `,` or `[]`.
    pub(super) fn at_type_arguments(&self) -> bool {
        use TokenKind::*;
        self.after_type_arguments().is_some_and(|mut after| {
            matches!(
                [after.next(), after.next()],
                [Some(LParen | Dot | RParen | Comma), _] | [Some(LBracket), Some(RBracket)]
            )
        })
    }

    /// Whether the `<` here opens the type arguments in a declaration of a variable. It does if the
    /// list and any array brackets are followed by a name or a data location.
    pub(super) fn at_declared_type_arguments(&self) -> bool {
        let Some(mut after) = self.after_type_arguments() else {
            return false;
        };
        loop {
            match after.next() {
                Some(TokenKind::LBracket) if skip_group(&mut after).is_some() => {}
                next => return matches!(next, Some(TokenKind::Ident | TokenKind::Location(_))),
            }
        }
    }

    pub(super) fn parse_trait_item(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc();
        let name = self.parse_declared_name()?;
        let parameters = self.parse_type_parameters()?;
        if parameters.len() != 1 {
            return Err(self.fatal_at(
                code::TRAIT_PARAMETER_COUNT,
                name.span,
                format!("A trait has one type parameter. Write `{}<T>`.", name.text),
            ));
        }
        let generics = self.parse_generics(parameters)?;
        let functions = self.parse_braced(Self::parse_trait_function)?;
        let declared = Trait {
            id: self.next_id(),
            span: self.span_from(start),
            doc,
            name,
            generics,
            functions,
        };
        Ok(Item::Trait(self.alloc(declared)))
    }

    pub(super) fn parse_impl_item(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc();
        self.advance();
        let parameters = self.parse_type_parameters()?;
        let implemented = self.parse_path()?;
        let [target] = self.parse_type_arguments()? else {
            return Err(self.fatal_at(
                code::TRAIT_PARAMETER_COUNT,
                implemented.span,
                "Give the trait one type, as in `impl Fee<Flat>`.",
            ));
        };
        let generics = self.parse_generics(parameters)?;
        let functions = self.parse_braced(Self::parse_trait_function)?;
        let declared = Impl {
            id: self.next_id(),
            span: self.span_from(start),
            doc,
            generics,
            implemented,
            target,
            functions,
        };
        Ok(Item::Impl(self.alloc(declared)))
    }

    fn parse_trait_function(&mut self) -> ParseResult<Function<'a>> {
        self.require(TokenKind::Function)?;
        self.parse_function()
    }
}

/// Skips to the bracket or parenthesis that closes the one just taken.
fn skip_group(tokens: &mut impl Iterator<Item = TokenKind>) -> Option<()> {
    let mut depth = 1;
    while depth > 0 {
        match tokens.next()? {
            TokenKind::LParen | TokenKind::LBracket => depth += 1,
            TokenKind::RParen | TokenKind::RBracket => depth -= 1,
            _ => {}
        }
    }
    Some(())
}
