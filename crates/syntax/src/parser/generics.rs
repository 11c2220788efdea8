//! Type parameters and arguments, traits and their implementations.

use ferrosol_source::code;

use super::{Parse, Parser};
use crate::ast::{BinaryOp, Bound, Function, Generics, Impl, Item, Trait, TypeName, TypeParameter};
use crate::token::TokenKind;

pub(super) const OPEN: TokenKind = TokenKind::Binary(BinaryOp::Lt);
/// How far a list of types is followed before `<` is taken for a comparison.
const MAX_SCANNED: usize = 1024;

impl<'a> Parser<'a, '_> {
    /// Items between angle brackets, if the language has them and one opens here.
    fn angled<T: Copy>(&mut self, item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<&'a [T]> {
        if !(self.is_next() && self.eat(OPEN)) {
            return Ok(&[]);
        }
        let items = self.separated(TokenKind::Comma, item)?;
        if !self.token_text().starts_with('>') {
            return Err(self.expected(code::UNEXPECTED_TOKEN, "`,` or `>`"));
        }
        // The rest of a token such as `>>` is read again.
        self.previous_end = self.token.start + 1;
        self.switch_to(self.language);
        Ok(items)
    }

    pub(super) fn type_parameters(&mut self) -> Parse<&'a [TypeParameter<'a>]> {
        self.angled(|parser| {
            Ok(TypeParameter {
                name: parser.ident()?,
                id: parser.id(),
            })
        })
    }

    pub(super) fn type_arguments(&mut self) -> Parse<&'a [TypeName<'a>]> {
        self.angled(|parser| parser.located_type().copied())
    }

    /// Reads the `where` clause, if there is one.
    pub(super) fn generics(&mut self, parameters: &'a [TypeParameter<'a>]) -> Parse<Generics<'a>> {
        let bound = |parser: &mut Self| {
            let parameter = parser.ident()?;
            parser.expect(TokenKind::Colon)?;
            Ok(Bound {
                parameter,
                required: parser.path()?,
            })
        };
        let bounds = if self.eat(TokenKind::Where) {
            self.separated(TokenKind::Comma, bound)?
        } else {
            &[]
        };
        Ok(Generics { parameters, bounds })
    }

    /// The tokens after the list of types that opens here, if what follows `<` has the shape of one.
    pub(super) fn after_type_arguments(&self) -> Option<impl Iterator<Item = TokenKind> + use<'a>> {
        use TokenKind::*;
        let mut lexer = (self.is_next() && self.at(OPEN)).then(|| self.lexer.clone())?;
        let mut tokens = std::iter::repeat_with(move || lexer.next_token().kind).take(MAX_SCANNED);
        let mut depth = 1_u32;
        let mut previous = OPEN;
        while depth > 0 {
            let kind = tokens.next()?;
            match kind {
                OPEN => depth += 1,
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

    /// Whether type arguments open here, in an expression.
    pub(super) fn at_type_arguments(&self) -> bool {
        use TokenKind::*;
        self.after_type_arguments().is_some_and(|mut after| {
            matches!(
                [after.next(), after.next()],
                [Some(LParen | Dot | RParen | Comma), _] | [Some(LBracket), Some(RBracket)]
            )
        })
    }

    /// Whether type arguments open here, and belong to the type of a variable that is being declared.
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

    pub(super) fn trait_item(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc();
        let name = self.declared_name()?;
        let parameters = self.type_parameters()?;
        if parameters.len() != 1 {
            return Err(self.fatal_at(
                code::TRAIT_PARAMETER_COUNT,
                name.span,
                format!("A trait has one type parameter. Write `{}<T>`.", name.text),
            ));
        }
        let generics = self.generics(parameters)?;
        let functions = self.braced(Self::trait_function)?;
        let declared = Trait {
            id: self.id(),
            span: self.since(start),
            doc,
            name,
            generics,
            functions,
        };
        Ok(Item::Trait(self.alloc(declared)))
    }

    pub(super) fn impl_item(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc();
        self.advance();
        let parameters = self.type_parameters()?;
        let implemented = self.path()?;
        let [target] = self.type_arguments()? else {
            return Err(self.fatal_at(
                code::TRAIT_PARAMETER_COUNT,
                implemented.span,
                "Give the trait one type, as in `impl Fee<Flat>`.",
            ));
        };
        let generics = self.generics(parameters)?;
        let functions = self.braced(Self::trait_function)?;
        let declared = Impl {
            id: self.id(),
            span: self.since(start),
            doc,
            generics,
            implemented,
            target,
            functions,
        };
        Ok(Item::Impl(self.alloc(declared)))
    }

    fn trait_function(&mut self) -> Parse<Function<'a>> {
        self.require(TokenKind::Function)?;
        self.function()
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
