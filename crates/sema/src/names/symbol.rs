//! Symbols: the things that a name can refer to.

use ferrosol_source::{FileId, Span};
use ferrosol_syntax::ast::{FunctionKind, Visibility};

use crate::hir::{
    ContractId, Declarations, EnumId, ErrorId, EventId, FunctionId, LocalId, ParameterId, Scope,
    StructId, TraitId, TypeDefinition, ValueTypeId, VariableId,
};
use crate::ty::Ty;

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol<'a> {
    Contract(ContractId),
    /// A function or a modifier.
    Function(FunctionId),
    /// A state variable or a constant.
    Variable(VariableId),
    Struct(StructId),
    Enum(EnumId),
    ValueType(ValueTypeId),
    Event(EventId),
    Error(ErrorId),
    Trait(TraitId),
    TypeParameter(ParameterId),
    /// An imported file, with the span of the directive that gives it a name.
    Module(FileId, Span),
    /// A local variable or a parameter of the function that is being checked.
    Local(LocalId),
    /// A parameter or a field that is named within the list that declares it. Every such use is an
    /// error. See [`super::Siblings`].
    Sibling,
    /// A global function or object, which is described by its type.
    Builtin(Ty<'a>),
}

impl Symbol<'_> {
    /// The user-defined type that the symbol names, if it is a struct, an enum or a value type.
    pub(crate) fn definition(self) -> Option<TypeDefinition> {
        match self {
            Symbol::Struct(id) => Some(TypeDefinition::Struct(id)),
            Symbol::Enum(id) => Some(TypeDefinition::Enum(id)),
            Symbol::ValueType(id) => Some(TypeDefinition::ValueType(id)),
            _ => None,
        }
    }
}

impl<'a> Declarations<'a> {
    /// Where a symbol is declared. It is [`Span::NONE`] for one that is not in the declarations.
    pub(crate) fn span_of(&self, symbol: Symbol<'a>) -> Span {
        match symbol {
            Symbol::Contract(id) => self.contracts[id].syntax.span,
            Symbol::Function(id) => self.functions[id].syntax.span,
            Symbol::Variable(id) => self.variables[id].syntax.span,
            Symbol::Struct(id) => self.structs[id].syntax.span,
            Symbol::Enum(id) => self.enums[id].syntax.span,
            Symbol::ValueType(id) => self.value_types[id].syntax.span,
            Symbol::Event(id) => self.events[id].syntax.span,
            Symbol::Error(id) => self.errors[id].syntax.span,
            Symbol::Trait(id) => self.traits[id].syntax.span,
            Symbol::TypeParameter(id) => self.type_parameters[id].syntax.name.span,
            Symbol::Module(_, span) => span,
            Symbol::Local(_) | Symbol::Sibling | Symbol::Builtin(_) => Span::NONE,
        }
    }

    /// The file or contract that declares a symbol, if it is a declaration that has one.
    pub(crate) fn scope_of(&self, symbol: Symbol<'a>) -> Option<Scope> {
        Some(match symbol {
            Symbol::Contract(id) => Scope {
                file: self.contracts[id].file,
                contract: None,
            },
            Symbol::Function(id) => self.functions[id].scope,
            Symbol::Variable(id) => self.variables[id].scope,
            Symbol::Struct(id) => self.structs[id].scope,
            Symbol::Enum(id) => self.enums[id].scope,
            Symbol::ValueType(id) => self.value_types[id].scope,
            Symbol::Event(id) => self.events[id].scope,
            Symbol::Error(id) => self.errors[id].scope,
            Symbol::Trait(id) => self.traits[id].scope,
            Symbol::Module(..)
            | Symbol::Local(_)
            | Symbol::Sibling
            | Symbol::Builtin(_)
            | Symbol::TypeParameter(_) => {
                return None;
            }
        })
    }

    /// The visibility of a function or a variable. Every other symbol counts as public.
    pub(crate) fn visibility(&self, symbol: Symbol<'a>) -> Visibility {
        match symbol {
            Symbol::Function(id) => self.functions[id].visibility,
            Symbol::Variable(id) => self.variables[id].visibility,
            _ => Visibility::Public,
        }
    }

    pub(crate) fn is_modifier(&self, symbol: Symbol<'a>) -> bool {
        matches!(symbol, Symbol::Function(id) if self.functions[id].kind == FunctionKind::Modifier)
    }

    /// Whether `contract` itself declares `symbol`, rather than inheriting it.
    pub(crate) fn is_declared_in(&self, symbol: Symbol<'a>, contract: ContractId) -> bool {
        self.scope_of(symbol)
            .is_some_and(|scope| scope.contract == Some(contract))
    }
}
