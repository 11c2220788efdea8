//! Contracts and their members.

use ferrosol_source::{ErrorCode, ErrorType, code};

use super::variables::VariableRole;
use super::{ParseResult, Parser, SmallList};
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
    is_virtual: bool,
    is_suffix: bool,
    overrides: Option<Override<'a>>,
    modifiers: SmallList<Invocation<'a>>,
}

impl<'a> Parser<'a, '_> {
    /// Parses a contract, an interface or a library. `is` and `layout at` may come in either order.
    pub(super) fn parse_contract(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc();
        let is_abstract = self.eat(TokenKind::Abstract);
        let kind = self.parse_contract_kind();
        let name = self.parse_ident()?;
        let mut bases: &[_] = &[];
        let mut layout = None;
        loop {
            if self.at(TokenKind::Is) {
                if !bases.is_empty() {
                    self.report_repeated(code::REPEATED_INHERITANCE_LIST, "an `is` list");
                }
                self.advance();
                bases = self.parse_separated(TokenKind::Comma, Self::parse_invocation)?;
            } else if self.at_word("layout") && kind == ContractKind::Contract {
                self.require_feature(Feature::STORAGE_LAYOUT, code::UNEXPECTED_TOKEN)?;
                if layout.is_some() {
                    self.report_repeated(code::REPEATED_LAYOUT, "a `layout at`");
                }
                layout = Some(self.parse_layout_specifier()?);
            } else {
                break;
            }
        }
        let items = self.parse_braced(Self::parse_member)?;
        let id = self.next_id();
        let span = self.span_from(start);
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

    fn parse_contract_kind(&mut self) -> ContractKind {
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

    fn parse_layout_specifier(&mut self) -> ParseResult<LayoutSpecifier<'a>> {
        let start = self.token_span();
        self.advance();
        if !self.at_word("at") {
            self.error(
                code::EXPECTED_LAYOUT_AT,
                "`layout` must be followed by `at` and a slot.",
            );
        }
        self.advance();
        let base_slot = self.parse_boxed_expr()?;
        Ok(LayoutSpecifier {
            id: self.next_id(),
            span: start.to(base_slot.span),
            base_slot,
        })
    }

    /// Parses a base or a modifier, with its optional arguments.
    fn parse_invocation(&mut self) -> ParseResult<Invocation<'a>> {
        let path = self.parse_path()?;
        let mut arguments = None;
        if self.eat(TokenKind::LParen) {
            arguments = Some(self.parse_list(TokenKind::RParen, Self::parse_expr)?);
        }
        Ok(Invocation {
            id: self.next_id(),
            span: self.span_from(path.span),
            path,
            arguments,
        })
    }

    /// Parses one member of a contract. `function (` starts a variable of a function type.
    fn parse_member(&mut self) -> ParseResult<Item<'a>> {
        match self.token.kind {
            TokenKind::Function if self.peek() != [TokenKind::LParen] => self.parse_function_item(),
            TokenKind::Constructor | TokenKind::Fallback | TokenKind::Receive => {
                self.parse_function_item()
            }
            TokenKind::Modifier => self.parse_modifier(),
            TokenKind::Type => {
                self.require_feature(Feature::VALUE_TYPES, code::EXPECTED_CONTRACT_MEMBER)?;
                self.parse_value_type()
            }
            TokenKind::Trait | TokenKind::Impl => Err(self.fatal(
                code::TRAIT_OR_IMPL_IN_CONTRACT,
                "Move this out of the contract, to the top of the file.",
            )),
            _ => match self.parse_common_item()? {
                Some(item) => Ok(item),
                None if self.at_type() => self.parse_variable_item(VariableRole::State),
                None => Err(self.expected(
                    code::EXPECTED_CONTRACT_MEMBER,
                    "a member of the contract or `}`",
                )),
            },
        }
    }

    /// Parses an item that has the same form in a file and in a contract, if one starts here.
    pub(super) fn parse_common_item(&mut self) -> ParseResult<Option<Item<'a>>> {
        let item = match self.token.kind {
            TokenKind::Struct => self.parse_struct(),
            TokenKind::Enum => self.parse_enum(),
            TokenKind::Type => self.parse_value_type(),
            TokenKind::Linear => match self.peek() {
                [TokenKind::Enum] => self.parse_enum(),
                [TokenKind::Type] => self.parse_value_type(),
                _ => Err(self.fatal(
                    code::MISPLACED_LINEAR,
                    "Only a `type` or an `enum` can be `linear`.",
                )),
            },
            TokenKind::Using => self.parse_using(),
            TokenKind::Event => self.parse_event(),
            _ if self.at_word("error") && self.peek() == [TokenKind::Ident, TokenKind::LParen] => {
                self.parse_custom_error()
            }
            _ => return Ok(None),
        };
        item.map(Some)
    }

    /// Skips the keyword of a declaration, and reads its name.
    pub(super) fn parse_declared_name(&mut self) -> ParseResult<Ident<'a>> {
        self.advance();
        self.parse_ident()
    }

    fn parse_struct(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc_if_available(Feature::TYPE_DOCUMENTATION);
        let name = self.parse_declared_name()?;
        let parameters = self.parse_type_parameters()?;
        let generics = self.parse_generics(parameters)?;
        let fields = self.parse_braced(|parser| {
            let field = parser.parse_variable(VariableRole::Field, None)?;
            parser.expect(TokenKind::Semicolon)?;
            Ok(field)
        })?;
        let structure = Struct {
            id: self.next_id(),
            span: self.span_from(start),
            doc,
            name,
            generics,
            fields,
        };
        Ok(Item::Struct(self.alloc(structure)))
    }

    fn parse_enum(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc_if_available(Feature::TYPE_DOCUMENTATION);
        let is_linear = self.eat(TokenKind::Linear);
        let name = self.parse_declared_name()?;
        let parameters = self.parse_type_parameters()?;
        let generics = self.parse_generics(parameters)?;
        self.expect(TokenKind::LBrace)?;
        if self.at(TokenKind::RBrace) {
            self.error(code::EMPTY_ENUM, "An enum needs at least one member.");
        } else {
            self.require(TokenKind::Ident)?;
        }
        let variants = self.parse_list(TokenKind::RBrace, Self::parse_variant)?;
        let enumeration = Enum {
            id: self.next_id(),
            span: self.span_from(start),
            doc,
            name,
            generics,
            is_linear,
            variants,
        };
        Ok(Item::Enum(self.alloc(enumeration)))
    }

    fn parse_variant(&mut self) -> ParseResult<Variant<'a>> {
        let doc = self.take_doc_if_available(Feature::ENUM_MEMBER_DOCUMENTATION);
        let Some(name) = self.parse_optional_ident() else {
            return Err(self.expected(code::EXPECTED_ENUM_MEMBER, "the name of another member"));
        };
        let mut fields: &[_] = &[];
        if self.is_next() && self.at(TokenKind::LParen) {
            fields = self
                .parse_parameter_list(VariableRole::Payload, false)?
                .variables;
        }
        Ok(Variant {
            id: self.next_id(),
            doc,
            name,
            fields,
        })
    }

    fn parse_value_type(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let is_linear = self.eat(TokenKind::Linear);
        let name = self.parse_declared_name()?;
        let parameters = self.parse_type_parameters()?;
        self.expect(TokenKind::Is)?;
        let underlying = self.parse_type_name()?;
        let generics = self.parse_generics(parameters)?;
        self.expect(TokenKind::Semicolon)?;
        let value_type = ValueType {
            id: self.next_id(),
            span: self.span_from(start),
            name,
            generics,
            is_linear,
            underlying,
        };
        Ok(Item::ValueType(self.alloc(value_type)))
    }

    fn parse_event(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc();
        let name = self.parse_declared_name()?;
        let parameters = self.parse_parameters(VariableRole::EventParameter)?;
        let anonymous = self.eat(TokenKind::Anonymous);
        self.expect(TokenKind::Semicolon)?;
        let event = Event {
            id: self.next_id(),
            span: self.span_from(start),
            doc,
            name,
            parameters,
            is_anonymous: anonymous,
        };
        Ok(Item::Event(self.alloc(event)))
    }

    fn parse_custom_error(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc();
        let name = self.parse_declared_name()?;
        self.require_feature(Feature::CUSTOM_ERRORS, code::UNEXPECTED_TOKEN)?;
        let parameters = self.parse_parameters(VariableRole::ErrorParameter)?;
        self.expect(TokenKind::Semicolon)?;
        let error = Error {
            id: self.next_id(),
            span: self.span_from(start),
            doc,
            name,
            parameters,
        };
        Ok(Item::Error(self.alloc(error)))
    }

    pub(super) fn parse_function_item(&mut self) -> ParseResult<Item<'a>> {
        let function = self.parse_function()?;
        Ok(Item::Function(self.alloc(function)))
    }

    pub(super) fn parse_lambda(&mut self) -> ParseResult<&'a Function<'a>> {
        // The placeholder of an enclosing modifier is not available in the lambda's body.
        let in_modifier = std::mem::take(&mut self.in_modifier);
        let function = self.parse_function()?;
        let lambda = self.alloc(function);
        self.in_modifier = in_modifier;
        self.lambdas.push(lambda);
        Ok(lambda)
    }

    /// Parses a function of any kind other than a modifier. A lambda is a function without a name.
    pub(super) fn parse_function(&mut self) -> ParseResult<Function<'a>> {
        let start = self.token_span();
        let doc = self.take_doc();
        let is_lambda = self.at(TokenKind::Lambda);
        let kind = match self.token.kind {
            TokenKind::Constructor => FunctionKind::Constructor,
            TokenKind::Fallback => FunctionKind::Fallback,
            TokenKind::Receive => FunctionKind::Receive,
            _ => FunctionKind::Function,
        };
        self.advance();
        let mut name = None;
        if kind == FunctionKind::Function && !is_lambda {
            name = Some(self.parse_function_name()?);
        }

        let type_parameters = self.parse_type_parameters()?;
        if is_lambda && !type_parameters.is_empty() {
            return Err(self.fatal_at(
                code::GENERIC_LAMBDA,
                self.span_from(start),
                "A lambda has no type parameters of its own. Write a free function.",
            ));
        }
        let parameters = self.parse_parameters(VariableRole::Parameter)?;
        let specifiers = self.parse_function_specifiers()?;
        let returns = self.parse_returns()?;
        let generics = self.parse_generics(type_parameters)?;
        // Any other function may end in a semicolon instead of a body.
        let body = if is_lambda {
            Some(self.parse_block()?)
        } else {
            self.parse_body()?
        };
        Ok(Function {
            id: self.next_id(),
            span: self.span_from(start),
            doc,
            kind,
            name,
            parameters,
            returns,
            visibility: specifiers.visibility,
            mutability: specifiers.mutability.unwrap_or(Mutability::NonPayable),
            is_virtual: specifiers.is_virtual,
            overrides: specifiers.overrides,
            modifiers: self.alloc_slice(&specifiers.modifiers),
            generics,
            is_suffix: specifiers.is_suffix,
            body,
        })
    }

    /// Parses the keywords and modifiers after the parameters, which may come in any order.
    fn parse_function_specifiers(&mut self) -> ParseResult<Specifiers<'a>> {
        let mut specifiers = Specifiers::default();
        loop {
            if self.at(TokenKind::Ident) {
                specifiers.modifiers.push(self.parse_invocation()?);
            } else if self.eat(TokenKind::Suffix) {
                specifiers.is_suffix = true;
            } else if !self.eat_type_specifier(&mut specifiers)
                && !self.eat_overriding_specifier(
                    &mut specifiers,
                    code::REPEATED_FUNCTION_VIRTUAL,
                    code::REPEATED_FUNCTION_OVERRIDE,
                )?
            {
                return Ok(specifiers);
            }
        }
    }

    fn parse_function_name(&mut self) -> ParseResult<Ident<'a>> {
        match self.token.kind {
            TokenKind::Constructor => self.error(
                code::FUNCTION_NAMED_CONSTRUCTOR,
                "Write a constructor without the keyword `function`.",
            ),
            TokenKind::Fallback | TokenKind::Receive => {
                let name = self.token_text();
                let message = format!(
                    "This is an ordinary function, despite its name. For the special one, write \
                     `{name}(...)` without the keyword `function`."
                );
                self.report(
                    ErrorType::Warning,
                    code::FUNCTION_NAMED_LIKE_SPECIAL,
                    self.token_span(),
                    message,
                );
            }
            _ => self.require(TokenKind::Ident)?,
        }
        Ok(self.take_ident())
    }

    fn parse_modifier(&mut self) -> ParseResult<Item<'a>> {
        let start = self.token_span();
        let doc = self.take_doc();
        let name = self.parse_declared_name()?;
        let parameters = if self.at(TokenKind::LParen) {
            self.parse_parameters(VariableRole::Parameter)?
        } else {
            self.make_empty_parameter_list()
        };
        let mut specifiers = Specifiers::default();
        while self.eat_overriding_specifier(
            &mut specifiers,
            code::REPEATED_MODIFIER_VIRTUAL,
            code::REPEATED_MODIFIER_OVERRIDE,
        )? {}
        self.in_modifier = true;
        let body = self.parse_body()?;
        self.in_modifier = false;
        let modifier = Function {
            id: self.next_id(),
            span: self.span_from(start),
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
            is_virtual: specifiers.is_virtual,
            overrides: specifiers.overrides,
            modifiers: &[],
            generics: Generics::default(),
            is_suffix: false,
            body,
        };
        Ok(Item::Function(self.alloc(modifier)))
    }

    fn parse_body(&mut self) -> ParseResult<Option<Block<'a>>> {
        if self.eat(TokenKind::Semicolon) {
            Ok(None)
        } else {
            self.parse_block().map(Some)
        }
    }

    /// Consumes a visibility or a state mutability, if one is next.
    pub(super) fn eat_type_specifier(&mut self, specifiers: &mut Specifiers<'a>) -> bool {
        match self.token.kind {
            TokenKind::Visibility(given) => self.take_specifier(
                &mut specifiers.visibility,
                given,
                code::REPEATED_FUNCTION_VISIBILITY,
                "a visibility",
            ),
            TokenKind::Mutability(given) => self.take_specifier(
                &mut specifiers.mutability,
                given,
                code::REPEATED_FUNCTION_MUTABILITY,
                "a mutability",
            ),
            _ => return false,
        }
        true
    }

    /// Consumes `virtual` or `override`, if one is next. The codes are for the error that each is
    /// repeated.
    fn eat_overriding_specifier(
        &mut self,
        specifiers: &mut Specifiers<'a>,
        virtual_code: ErrorCode,
        override_code: ErrorCode,
    ) -> ParseResult<bool> {
        match self.token.kind {
            TokenKind::Virtual => {
                if specifiers.is_virtual {
                    self.report_repeated(virtual_code, "`virtual`");
                }
                specifiers.is_virtual = true;
                self.advance();
            }
            TokenKind::Override => {
                self.parse_override_specifier(&mut specifiers.overrides, override_code)?
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn parse_override_specifier(
        &mut self,
        slot: &mut Option<Override<'a>>,
        repeat_code: ErrorCode,
    ) -> ParseResult<()> {
        if slot.is_some() {
            self.report_repeated(repeat_code, "`override`");
        }
        let start = self.token_span();
        self.advance();
        let mut bases: &[_] = &[];
        if self.eat(TokenKind::LParen) {
            self.require(TokenKind::Ident)?;
            bases = self.parse_list(TokenKind::RParen, Self::parse_path)?;
        }
        *slot = Some(Override {
            id: self.next_id(),
            span: self.span_from(start),
            bases,
        });
        Ok(())
    }
}
