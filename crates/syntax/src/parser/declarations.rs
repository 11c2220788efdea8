//! Contracts and their members.

use ferrosol_source::{ErrorCode, ErrorType, code};

use super::variables::VariableRole;
use super::{List, Parse, Parser};
use crate::Feature;
use crate::ast::{
    Block, Contract, ContractKind, Enum, Error, Event, Function, FunctionKind, Generics, Ident,
    Invocation, Item, LayoutSpecifier, Mutability, Override, ParameterList, Struct, ValueType,
    Variant, Visibility,
};
use crate::token::TokenKind;

/// What stands between the parameters of a function, modifier or function type and its `returns`.
#[derive(Default)]
pub(super) struct Specifiers<'a> {
    pub(super) visibility: Option<Visibility>,
    pub(super) mutability: Option<Mutability>,
    is_virtual: Option<()>,
    overrides: Option<Override<'a>>,
    modifiers: List<Invocation<'a>>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn contract(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc();
        let is_abstract = self.eat(TokenKind::Abstract);
        let kind = self.contract_kind();
        let name = self.ident()?;
        let mut bases: &[_] = &[];
        let mut layout = None;
        loop {
            if self.at(TokenKind::Is) {
                if !bases.is_empty() {
                    self.repeated(code::REPEATED_INHERITANCE_LIST, "an `is` list");
                }
                self.advance();
                bases = self.separated(TokenKind::Comma, Self::invocation)?;
            } else if self.at_word("layout") && kind == ContractKind::Contract {
                self.require_feature(Feature::STORAGE_LAYOUT, code::UNEXPECTED_TOKEN)?;
                if layout.is_some() {
                    self.repeated(code::REPEATED_LAYOUT, "a `layout at`");
                }
                layout = Some(self.layout_specifier()?);
            } else {
                break;
            }
        }
        let items = self.braced(Self::member)?;
        let id = self.id();
        let span = self.since(start);
        Ok(Item::Contract(self.alloc(Contract {
            id,
            span,
            doc,
            kind,
            is_abstract,
            name,
            bases,
            layout,
            items,
        })))
    }

    fn contract_kind(&mut self) -> ContractKind {
        if self.eat(TokenKind::Interface) {
            return ContractKind::Interface;
        }
        if self.eat(TokenKind::Library) {
            return ContractKind::Library;
        }
        if !self.eat(TokenKind::Contract) {
            self.error(
                code::EXPECTED_CONTRACT_KEYWORD,
                "`abstract` must be followed by `contract`.",
            );
        }
        ContractKind::Contract
    }

    fn layout_specifier(&mut self) -> Parse<LayoutSpecifier<'a>> {
        let start = self.here();
        self.advance();
        if !self.at_word("at") {
            self.error(
                code::EXPECTED_LAYOUT_AT,
                "`layout` must be followed by `at` and a slot.",
            );
        }
        self.advance();
        let base_slot = self.boxed_expr()?;
        Ok(LayoutSpecifier {
            id: self.id(),
            span: start.to(base_slot.span),
            base_slot,
        })
    }

    fn invocation(&mut self) -> Parse<Invocation<'a>> {
        let path = self.path()?;
        let arguments = self
            .eat(TokenKind::LParen)
            .then(|| self.list(TokenKind::RParen, Self::expr))
            .transpose()?;
        Ok(Invocation {
            id: self.id(),
            span: self.since(path.span),
            path,
            arguments,
        })
    }

    fn member(&mut self) -> Parse<Item<'a>> {
        match self.token.kind {
            TokenKind::Function if self.peek() != [TokenKind::LParen] => self.function_item(),
            TokenKind::Constructor | TokenKind::Fallback | TokenKind::Receive => {
                self.function_item()
            }
            TokenKind::Modifier => self.modifier(),
            TokenKind::Type => {
                self.require_feature(Feature::VALUE_TYPES, code::EXPECTED_CONTRACT_MEMBER)?;
                self.value_type()
            }
            TokenKind::Trait | TokenKind::Impl => Err(self.fatal(
                code::TRAIT_OR_IMPL_IN_CONTRACT,
                "Move this out of the contract, to the top of the file.",
            )),
            _ => match self.common_item()? {
                Some(item) => Ok(item),
                None if self.at_type() => self.variable_item(VariableRole::State),
                None => Err(self.expected(
                    code::EXPECTED_CONTRACT_MEMBER,
                    "a member of the contract or `}`",
                )),
            },
        }
    }

    /// An item that reads the same in a file and in a contract, if one starts here.
    pub(super) fn common_item(&mut self) -> Parse<Option<Item<'a>>> {
        let item = match self.token.kind {
            TokenKind::Struct => self.structure(),
            TokenKind::Enum => self.enumeration(),
            TokenKind::Type => self.value_type(),
            TokenKind::Linear => match self.peek() {
                [TokenKind::Enum] => self.enumeration(),
                [TokenKind::Type] => self.value_type(),
                _ => Err(self.fatal(
                    code::MISPLACED_LINEAR,
                    "Only a `type` or an `enum` can be `linear`.",
                )),
            },
            TokenKind::Using => self.using(),
            TokenKind::Event => self.event(),
            _ if self.at_word("error") && self.peek() == [TokenKind::Ident, TokenKind::LParen] => {
                self.custom_error()
            }
            _ => return Ok(None),
        };
        item.map(Some)
    }

    /// Skips the keyword of a declaration, and reads its name.
    pub(super) fn declared_name(&mut self) -> Parse<Ident<'a>> {
        self.advance();
        self.ident()
    }

    fn structure(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc_since(Feature::TYPE_DOCUMENTATION);
        let name = self.declared_name()?;
        let generics = self
            .type_parameters()
            .and_then(|parameters| self.generics(parameters))?;
        let fields = self.braced(|parser| {
            let field = parser.variable(VariableRole::Field, None)?;
            parser.expect(TokenKind::Semicolon).map(|()| field)
        })?;
        let structure = Struct {
            id: self.id(),
            span: self.since(start),
            doc,
            name,
            generics,
            fields,
        };
        Ok(Item::Struct(self.alloc(structure)))
    }

    fn enumeration(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc_since(Feature::TYPE_DOCUMENTATION);
        let is_linear = self.eat(TokenKind::Linear);
        let name = self.declared_name()?;
        let generics = self
            .type_parameters()
            .and_then(|parameters| self.generics(parameters))?;
        self.expect(TokenKind::LBrace)?;
        if self.at(TokenKind::RBrace) {
            self.error(code::EMPTY_ENUM, "An enum needs at least one member.");
        } else {
            self.require(TokenKind::Ident)?;
        }
        let variants = self.list(TokenKind::RBrace, |parser| {
            let doc = parser.doc_since(Feature::ENUM_MEMBER_DOCUMENTATION);
            let name = parser.optional_ident().ok_or_else(|| {
                parser.expected(code::EXPECTED_ENUM_MEMBER, "the name of another member")
            })?;
            let has_payload = parser.is_next() && parser.at(TokenKind::LParen);
            let fields = if has_payload {
                parser
                    .parameter_list(VariableRole::Payload, false)?
                    .variables
            } else {
                &[]
            };
            Ok(Variant {
                id: parser.id(),
                doc,
                name,
                fields,
            })
        })?;
        let enumeration = Enum {
            id: self.id(),
            span: self.since(start),
            doc,
            name,
            generics,
            is_linear,
            variants,
        };
        Ok(Item::Enum(self.alloc(enumeration)))
    }

    fn value_type(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let is_linear = self.eat(TokenKind::Linear);
        let name = self.declared_name()?;
        let parameters = self.type_parameters()?;
        self.expect(TokenKind::Is)?;
        let underlying = self.type_name()?;
        let generics = self.generics(parameters)?;
        self.expect(TokenKind::Semicolon)?;
        let value_type = ValueType {
            id: self.id(),
            span: self.since(start),
            name,
            generics,
            is_linear,
            underlying,
        };
        Ok(Item::ValueType(self.alloc(value_type)))
    }

    fn event(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc();
        let name = self.declared_name()?;
        let parameters = self.parameters(VariableRole::EventParameter)?;
        let anonymous = self.eat(TokenKind::Anonymous);
        self.expect(TokenKind::Semicolon)?;
        let event = Event {
            id: self.id(),
            span: self.since(start),
            doc,
            name,
            parameters,
            anonymous,
        };
        Ok(Item::Event(self.alloc(event)))
    }

    fn custom_error(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc();
        let name = self.declared_name()?;
        self.require_feature(Feature::CUSTOM_ERRORS, code::UNEXPECTED_TOKEN)?;
        let parameters = self.parameters(VariableRole::ErrorParameter)?;
        self.expect(TokenKind::Semicolon)?;
        let error = Error {
            id: self.id(),
            span: self.since(start),
            doc,
            name,
            parameters,
        };
        Ok(Item::Error(self.alloc(error)))
    }

    pub(super) fn function_item(&mut self) -> Parse<Item<'a>> {
        self.function()
            .map(|function| Item::Function(self.alloc(function)))
    }

    pub(super) fn lambda(&mut self) -> Parse<&'a Function<'a>> {
        let in_modifier = std::mem::take(&mut self.in_modifier);
        let lambda = self.function().map(|function| self.alloc(function))?;
        self.in_modifier = in_modifier;
        self.lambdas.push(lambda);
        Ok(lambda)
    }

    /// Also a lambda, which is a function without a name.
    pub(super) fn function(&mut self) -> Parse<Function<'a>> {
        let start = self.here();
        let doc = self.doc();
        let is_lambda = self.at(TokenKind::Lambda);
        let kind = match self.token.kind {
            TokenKind::Constructor => FunctionKind::Constructor,
            TokenKind::Fallback => FunctionKind::Fallback,
            TokenKind::Receive => FunctionKind::Receive,
            _ => FunctionKind::Function,
        };
        self.advance();
        let name = (kind == FunctionKind::Function && !is_lambda)
            .then(|| self.function_name())
            .transpose()?;
        let type_parameters = self.type_parameters()?;
        let mut is_suffix = false;
        if is_lambda && !type_parameters.is_empty() {
            return Err(self.fatal_at(
                code::GENERIC_LAMBDA,
                self.since(start),
                "A lambda has no type parameters of its own. Write a free function.",
            ));
        }
        let parameters = self.parameters(VariableRole::Parameter)?;
        let mut specifiers = Specifiers::default();
        loop {
            if self.at(TokenKind::Ident) {
                specifiers.modifiers.push(self.invocation()?);
            } else if self.eat(TokenKind::Suffix) {
                is_suffix = true;
            } else if !self.type_specifier(&mut specifiers)
                && !self.overriding_specifier(
                    &mut specifiers,
                    code::REPEATED_FUNCTION_VIRTUAL,
                    code::REPEATED_FUNCTION_OVERRIDE,
                )?
            {
                break;
            }
        }
        let returns = self.returns()?;
        let generics = self.generics(type_parameters)?;
        let body = if is_lambda {
            Some(self.block()?)
        } else {
            self.body()?
        };
        Ok(Function {
            id: self.id(),
            span: self.since(start),
            doc,
            kind,
            name,
            parameters,
            returns,
            visibility: specifiers.visibility,
            mutability: specifiers.mutability.unwrap_or(Mutability::NonPayable),
            is_virtual: specifiers.is_virtual.is_some(),
            overrides: specifiers.overrides,
            modifiers: self.slice(&specifiers.modifiers),
            generics,
            is_suffix,
            body,
        })
    }

    fn function_name(&mut self) -> Parse<Ident<'a>> {
        match self.token.kind {
            TokenKind::Constructor => self.error(
                code::FUNCTION_NAMED_CONSTRUCTOR,
                "Write a constructor without the keyword `function`.",
            ),
            TokenKind::Fallback | TokenKind::Receive => {
                let name = self.token_text();
                let message = format!(
                    "This is an ordinary function, despite its name. For the special one, write `{name}(...)` without \
                     the keyword `function`."
                );
                self.report(
                    ErrorType::Warning,
                    code::FUNCTION_NAMED_LIKE_SPECIAL,
                    self.here(),
                    message,
                );
            }
            _ => self.require(TokenKind::Ident)?,
        }
        Ok(self.take_ident())
    }

    fn modifier(&mut self) -> Parse<Item<'a>> {
        let start = self.here();
        let doc = self.doc();
        let name = self.declared_name()?;
        let parameters = if self.at(TokenKind::LParen) {
            self.parameters(VariableRole::Parameter)?
        } else {
            self.no_parameters()
        };
        let mut specifiers = Specifiers::default();
        while self.overriding_specifier(
            &mut specifiers,
            code::REPEATED_MODIFIER_VIRTUAL,
            code::REPEATED_MODIFIER_OVERRIDE,
        )? {}
        self.in_modifier = true;
        let body = self.body()?;
        self.in_modifier = false;
        let modifier = Function {
            id: self.id(),
            span: self.since(start),
            doc,
            kind: FunctionKind::Modifier,
            name: Some(name),
            parameters,
            returns: ParameterList {
                variables: &[],
                ..parameters
            },
            visibility: None,
            mutability: Mutability::NonPayable,
            is_virtual: specifiers.is_virtual.is_some(),
            overrides: specifiers.overrides,
            modifiers: &[],
            generics: Generics::default(),
            is_suffix: false,
            body,
        };
        Ok(Item::Function(self.alloc(modifier)))
    }

    fn body(&mut self) -> Parse<Option<Block<'a>>> {
        if self.eat(TokenKind::Semicolon) {
            Ok(None)
        } else {
            self.block().map(Some)
        }
    }

    /// Takes a visibility or a state mutability, if one is next.
    pub(super) fn type_specifier(&mut self, specifiers: &mut Specifiers<'a>) -> bool {
        match self.token.kind {
            TokenKind::Visibility(given) => self.specifier(
                &mut specifiers.visibility,
                given,
                code::REPEATED_FUNCTION_VISIBILITY,
                "a visibility",
            ),
            TokenKind::Mutability(given) => self.specifier(
                &mut specifiers.mutability,
                given,
                code::REPEATED_FUNCTION_MUTABILITY,
                "a mutability",
            ),
            _ => return false,
        }
        true
    }

    /// Takes `virtual` or `override`, if one is next. The codes are for a repetition of each.
    fn overriding_specifier(
        &mut self,
        into: &mut Specifiers<'a>,
        virtual_code: ErrorCode,
        override_code: ErrorCode,
    ) -> Parse<bool> {
        match self.token.kind {
            TokenKind::Virtual => {
                self.specifier(&mut into.is_virtual, (), virtual_code, "`virtual`")
            }
            TokenKind::Override => self.override_specifier(&mut into.overrides, override_code)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn override_specifier(
        &mut self,
        slot: &mut Option<Override<'a>>,
        repeat_code: ErrorCode,
    ) -> Parse<()> {
        if slot.is_some() {
            self.repeated(repeat_code, "`override`");
        }
        let start = self.here();
        self.advance();
        let mut bases: &[_] = &[];
        if self.eat(TokenKind::LParen) {
            self.require(TokenKind::Ident)?;
            bases = self.list(TokenKind::RParen, Self::path)?;
        }
        *slot = Some(Override {
            id: self.id(),
            span: self.since(start),
            bases,
        });
        Ok(())
    }
}
