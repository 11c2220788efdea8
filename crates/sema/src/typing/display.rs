//! Renders types as text: for messages, for ABI signatures, and as the `typeString` and
//! `typeIdentifier` of solc's AST.

use ferrosol_syntax::ast::{Mutability, NodeId};
use ferrosol_target::{Opcode, Release, U256, keccak256};
use num_bigint::BigInt;
use num_traits::Signed;

use crate::hir::{Builtin, Declarations, Enum, Scope, Struct, TypeDefinition, ValueType};
use crate::ty::{
    Callable, CallableKind, DataLocation, Magic, NodeNumbers, Rational, Ty, TyKind,
    mutability_keyword,
};

/// Type arguments that are nested deeper than this are shown as `<..>`.
const MAX_SHOWN_DEPTH: u32 = 8;
/// A number with more characters than this is abridged, as in solc.
const MAX_SHOWN_DIGITS: usize = 32;
/// The first release whose type identifiers say `attached_to` rather than `bound_to`.
const ATTACHED_TO_RELEASE: Release = Release(18);

impl<'a> Declarations<'a> {
    /// Renders a type for a message, in source syntax wherever the type has one.
    pub fn show(&self, ty: Ty<'a>) -> String {
        let list = |types: &[Ty<'a>]| join(types, ", ", |&part| self.show(part));
        match *ty {
            TyKind::Rational { value, .. } => format!("literal {}", number_text(value)),
            TyKind::StringLiteral(bytes) => format!("string literal of {} bytes", bytes.len()),
            TyKind::Tuple(parts) => {
                format!("({})", join_components(parts, ", ", |ty| self.show(ty)))
            }
            TyKind::TypeOf(named) => format!("type {}", self.canonical_name(named)),
            TyKind::Slice(array) => format!("{} slice", self.show(array)),
            TyKind::Pointer(inner) => self.show(inner),
            TyKind::Special(Callable {
                kind: CallableKind::Event(id),
                parameters,
                ..
            }) => {
                format!(
                    "event {}({})",
                    self.events[id].syntax.name.text,
                    list(parameters)
                )
            }
            TyKind::Special(Callable {
                kind: CallableKind::Error(id),
                parameters,
                ..
            }) => {
                format!(
                    "error {}({})",
                    self.errors[id].syntax.name.text,
                    list(parameters)
                )
            }
            TyKind::Function(_) | TyKind::Special(_) => self.callable_text(ty, &list),
            _ => match ty.location() {
                Some(location) if ty.is_reference() => {
                    format!("{} {}", self.canonical_name(ty), location_keyword(location))
                }
                _ if ty == Ty::PAYABLE => self.type_string(ty, false),
                _ => self.canonical_name(ty),
            },
        }
    }

    /// solc's `typeString`. Without locations it is the ABI's `internalType`.
    pub fn type_string(&self, ty: Ty<'a>, with_location: bool) -> String {
        let inner = |part: Ty<'a>| self.type_string(part, with_location);
        let list = |types: &[Ty<'a>]| join(types, ",", |&part| inner(part));
        let bare = match *ty {
            TyKind::Bool => "bool".into(),
            TyKind::Address { payable: true } => "address payable".into(),
            TyKind::Address { payable: false } => "address".into(),
            // Most types in a program are one of these two, which are worth not formatting.
            _ if ty == Ty::UINT256 => "uint256".into(),
            _ if ty == Ty::BYTES32 => "bytes32".into(),
            TyKind::Int { signed, bits } => format!("{}int{bits}", if signed { "" } else { "u" }),
            TyKind::Fixed {
                signed,
                bits,
                decimals,
            } => {
                format!("{}fixed{bits}x{decimals}", if signed { "" } else { "u" })
            }
            TyKind::FixedBytes(size) => format!("bytes{size}"),
            TyKind::Contract(id) if self.contract_is_library(id) => {
                format!("library {}", self.contracts[id].name)
            }
            TyKind::Contract(id) => format!("contract {}", self.contracts[id].name),
            TyKind::Super(id) => format!("contract super {}", self.contracts[id].name),
            TyKind::Enum(_) | TyKind::DataEnum(_) => format!("enum {}", self.canonical_name(ty)),
            TyKind::Struct(..) => format!("struct {}", self.canonical_name(ty)),
            TyKind::UserValue(_) | TyKind::Wrapper { .. } => self.canonical_name(ty),
            TyKind::Pointer(target) => return self.type_string(target, true),
            TyKind::Parameter(id) => self.type_parameters[id].syntax.name.text.into(),
            TyKind::Trait(id) => format!("trait {}", self.traits[id].syntax.name.text),
            TyKind::Function(_) | TyKind::Special(_) => self.callable_text(ty, &list),
            TyKind::Bytes(_) => "bytes".into(),
            TyKind::String(_) => "string".into(),
            TyKind::Array {
                element, length, ..
            } => inner(element) + &brackets(length),
            TyKind::Mapping { key, value } => {
                return format!("mapping({} => {})", inner(key), inner(value));
            }
            TyKind::Slice(array) => return inner(array) + " slice",
            TyKind::Tuple(parts) => format!("tuple({})", join_components(parts, ",", inner)),
            TyKind::StringLiteral(bytes)
                if bytes.iter().all(|byte| (0x20..0x7f).contains(byte)) =>
            {
                format!("literal_string \"{}\"", String::from_utf8_lossy(bytes))
            }
            TyKind::StringLiteral(bytes) => {
                format!("literal_string hex\"{}\"", const_hex::encode(bytes))
            }
            TyKind::Rational { value, .. } if value.is_integer() => {
                format!("int_const {}", number_text(value))
            }
            TyKind::Rational { value, .. } => format!("rational_const {}", number_text(value)),
            TyKind::TypeOf(named) | TyKind::TypeInfo(named) => format!("type({})", inner(named)),
            TyKind::Module(file) => format!("module \"{}\"", self.units[file].name),
            TyKind::Modifier(parameters) => format!("modifier ({})", list(parameters)),
            TyKind::Magic(magic) => magic_type_string(magic).into(),
            TyKind::Inaccessible => "inaccessible dynamic type".into(),
            TyKind::Error => "unknown".into(),
        };
        if !with_location || !ty.is_reference() {
            return bare;
        }
        match ty.location() {
            Some(DataLocation::Storage { pointer: true }) => bare + " storage pointer",
            Some(DataLocation::Storage { pointer: false }) => bare + " storage ref",
            Some(location) => bare + " " + location_keyword(location),
            None => bare,
        }
    }

    /// Renders a function type. `list` renders its parameters and its results.
    fn callable_text(&self, ty: Ty<'a>, list: &dyn Fn(&[Ty<'a>]) -> String) -> String {
        let Some(Callable {
            kind,
            parameters,
            returns,
            mutability,
            ..
        }) = ty.callable()
        else {
            return String::new();
        };
        let name = match kind {
            CallableKind::Declaration(id) => {
                self.scoped_name(self.functions[id].scope, self.functions[id].name)
            }
            _ => String::new(),
        };
        let mut text = format!("function {name}({})", list(parameters));
        if mutability != Mutability::NonPayable {
            text = text + " " + mutability_keyword(mutability);
        }
        if kind == CallableKind::External {
            text += " external";
        }
        if !returns.is_empty() {
            text += &format!(" returns ({})", list(returns));
        }
        text
    }

    /// Qualifies `name` with the contract that declares it, if there is one.
    fn scoped_name(&self, scope: Scope, name: &str) -> String {
        match scope.contract {
            Some(id) => format!("{}.{name}", self.contracts[id].name),
            None => name.into(),
        }
    }

    /// Returns the scope, the name and the syntax node of a type's declaration.
    pub fn declaration_of(&self, definition: TypeDefinition) -> (Scope, &'a str, NodeId) {
        match definition {
            TypeDefinition::Struct(id) => {
                let Struct { scope, syntax, .. } = self.structs[id];
                (scope, syntax.name.text, syntax.id)
            }
            TypeDefinition::Enum(id) => {
                let Enum { scope, syntax, .. } = self.enums[id];
                (scope, syntax.name.text, syntax.id)
            }
            TypeDefinition::ValueType(id) => {
                let ValueType { scope, syntax, .. } = self.value_types[id];
                (scope, syntax.name.text, syntax.id)
            }
        }
    }

    /// Renders a declared type with its type arguments. Inference can build types whose text
    /// doubles at each level, so the deepest arguments are left out.
    fn declared_name(&self, ty: Ty<'a>, depth: u32) -> String {
        let Some((definition, arguments)) = self.type_definition(ty) else {
            return self.canonical_name(ty);
        };
        let (scope, name, _) = self.declaration_of(definition);
        let name = self.scoped_name(scope, name);
        if arguments.is_empty() {
            return name;
        }
        if depth == MAX_SHOWN_DEPTH {
            return name + "<..>";
        }
        let arguments = join(arguments, ",", |&argument| {
            self.declared_name(argument, depth + 1)
        });
        format!("{name}<{arguments}>")
    }

    /// Renders a type without its location. A type that is declared in a contract is qualified with
    /// that contract's name.
    pub fn canonical_name(&self, ty: Ty<'a>) -> String {
        match *ty {
            TyKind::Address { .. } => "address".into(),
            TyKind::Contract(id) => self.contracts[id].name.into(),
            _ if self.type_definition(ty).is_some() => self.declared_name(ty, 0),
            TyKind::Pointer(inner) => self.show(inner),
            TyKind::Function(_) => "function".into(),
            TyKind::Array {
                element, length, ..
            } => self.canonical_name(element) + &brackets(length),
            TyKind::Mapping { key, value } => {
                format!(
                    "mapping({} => {})",
                    self.canonical_name(key),
                    self.canonical_name(value)
                )
            }
            _ => self.type_string(ty, false),
        }
    }

    /// Returns the signature that a selector or an event topic is the hash of. No parameter may
    /// have an [`abi_error`](Self::abi_error).
    pub fn signature(&self, name: &str, parameters: &[Ty<'a>], in_library: bool) -> String {
        let parameter = |&ty: &Ty<'a>| {
            let name = self.abi_name(ty, in_library);
            if in_library && ty.is_in_storage() {
                name + " storage"
            } else {
                name
            }
        };
        [name, "(", &join(parameters, ",", parameter), ")"].concat()
    }

    /// Renders a type for a signature. The signatures of a library refer to contracts, enums and
    /// structs by name.
    pub fn abi_name(&self, ty: Ty<'a>, in_library: bool) -> String {
        match *ty {
            TyKind::UserValue(id) => self.canonical_name(self.value_types[id].underlying()),
            TyKind::Wrapper { inner, .. } => self.abi_name(inner, in_library),
            TyKind::Array {
                element, length, ..
            } => self.abi_name(element, in_library) + &brackets(length),
            TyKind::Contract(_) if !in_library => "address".into(),
            TyKind::Enum(_) if !in_library => "uint8".into(),
            TyKind::Struct(id, _) | TyKind::DataEnum(id)
                if !in_library && !self.is_recursive(id) =>
            {
                format!(
                    "({})",
                    join(self.fields(id), ",", |&field| self.abi_name(field, false))
                )
            }
            _ => self.canonical_name(ty),
        }
    }

    /// solc's `typeIdentifier`.
    pub fn type_identifier(&self, ty: Ty<'a>, numbers: NodeNumbers) -> String {
        let rich = self.rich_identifier(ty, numbers);
        let mut escaped = String::with_capacity(2 * rich.len());
        for character in rich.chars() {
            match character {
                '$' => escaped.push_str("$$$"),
                ',' => escaped.push_str("_$_"),
                '(' => escaped.push_str("$_"),
                ')' => escaped.push_str("_$"),
                _ => escaped.push(character),
            }
        }
        escaped
    }

    /// Like [`type_identifier`](Self::type_identifier), but with the punctuation unescaped, as
    /// storage layouts have it.
    pub fn rich_identifier(&self, ty: Ty<'a>, numbers: NodeNumbers) -> String {
        let inner = |part: Ty<'a>| self.rich_identifier(part, numbers);
        let list = |types: &[Ty<'a>]| format!("({})", join(types, ",", |&part| inner(part)));
        let declared =
            |kind: &str, name: &str, file, node| format!("t_{kind}({name}){}", numbers(file, node));
        let bare = match *ty {
            TyKind::Contract(id) | TyKind::Super(id) => {
                let contract = &self.contracts[id];
                let kind = if matches!(*ty, TyKind::Super(_)) {
                    "super"
                } else {
                    "contract"
                };
                declared(kind, contract.name, contract.file, contract.syntax.id)
            }
            _ if let Some((definition, arguments)) = self.type_definition(ty) => {
                let kind = match definition {
                    TypeDefinition::Struct(_) => "struct",
                    TypeDefinition::Enum(_) => "enum",
                    TypeDefinition::ValueType(_) => "userDefinedValueType",
                };
                let (scope, name, node) = self.declaration_of(definition);
                let mut text = declared(kind, name, scope.file, node);
                if !arguments.is_empty() {
                    text += "_of";
                    text += &list(arguments);
                }
                text
            }
            TyKind::Pointer(target) => format!("t_pointer({})", inner(target)),
            TyKind::Parameter(id) => {
                let syntax = self.type_parameters[id].syntax;
                declared(
                    "typeParameter",
                    syntax.name.text,
                    syntax.name.span.file,
                    syntax.id,
                )
            }
            _ if let Some(callable) = ty.callable() => {
                callable_identifier(callable, self.release, &list)
            }
            TyKind::Array {
                element,
                length: Some(length),
                ..
            } => format!("t_array({}){length}", inner(element)),
            TyKind::Array { element, .. } => format!("t_array({})dyn", inner(element)),
            TyKind::Mapping { key, value } => return format!("t_mapping{}", list(&[key, value])),
            TyKind::Slice(array) => return inner(array) + "_slice",
            TyKind::Tuple(parts) => {
                format!("t_tuple({})", join_components(parts, ",", inner))
            }
            TyKind::StringLiteral(bytes) => {
                format!("t_stringliteral_{}", const_hex::encode(keccak256(bytes)))
            }
            TyKind::Rational { value, .. } => {
                let sign = if value.is_negative() { "minus_" } else { "" };
                let value = value.to_big();
                format!(
                    "t_rational_{sign}{}_by_{}",
                    value.numer().abs(),
                    value.denom()
                )
            }
            TyKind::TypeOf(named) => format!("t_type({})", inner(named)),
            TyKind::TypeInfo(named) => format!("t_magic_meta_type_{}", inner(named)),
            TyKind::Module(file) => {
                format!("t_module_{}", numbers(file, self.units[file].syntax.id))
            }
            TyKind::Modifier(parameters) => format!("t_modifier{}", list(parameters)),
            TyKind::Magic(magic) => magic_identifier(magic).into(),
            TyKind::Inaccessible => "t_inaccessible".into(),
            _ => format!("t_{}", self.type_string(ty, false).replace(' ', "_")),
        };
        match ty.location() {
            Some(DataLocation::Storage { pointer: false }) => bare + "_storage",
            Some(location) => format!("{bare}_{}_ptr", location_keyword(location)),
            None => bare,
        }
    }
}

/// Returns the type identifier of a callable. `list` renders its parameters and its results.
fn callable_identifier<'a>(
    callable: Callable<'a>,
    release: Release,
    list: &dyn Fn(&[Ty<'a>]) -> String,
) -> String {
    let Callable {
        kind,
        parameters,
        returns,
        mutability,
        attached,
        options,
    } = callable;
    let kind = match kind {
        CallableKind::Library => "delegatecall".into(),
        CallableKind::Declaration(_) => "declaration".into(),
        CallableKind::Event(_) => "event".into(),
        CallableKind::Error(_) => "error".into(),
        CallableKind::Creation(_) => "creation".into(),
        CallableKind::NewArray => "objectcreation".into(),
        CallableKind::Variant(_) => "variant".into(),
        CallableKind::TypeInfo => "metatype".into(),
        CallableKind::EncodeCall => "abiencodecall".into(),
        CallableKind::LowLevel(opcode) => format!("bare{}", Opcode::name(opcode)),
        CallableKind::Builtin(Builtin::Concat) if returns == [Ty::STRING_MEMORY] => {
            "stringconcat".into()
        }
        CallableKind::Builtin(Builtin::Concat) => "bytesconcat".into(),
        CallableKind::Builtin(builtin @ (Builtin::Push | Builtin::Pop)) => {
            format!("array{builtin:?}")
        }
        CallableKind::Builtin(builtin) if callable.is_variadic() => format!("abi{builtin:?}"),
        CallableKind::Builtin(builtin) => format!("{builtin:?}"),
        // The other kinds have the names of their variants.
        _ => format!("{kind:?}"),
    };
    let kind = kind.to_lowercase();
    let mutability = mutability_keyword(mutability);
    let mut text = format!(
        "t_function_{kind}_{mutability}{}returns{}",
        list(parameters),
        list(returns)
    );
    if options.gas {
        text += "gas";
    }
    if options.value {
        text += "value";
    }
    if options.salt {
        text += "salt";
    }
    if attached {
        text += if release >= ATTACHED_TO_RELEASE {
            "attached_to"
        } else {
            "bound_to"
        };
        text += &list(&parameters[..1]);
    }
    text
}

fn join<T>(items: &[T], separator: &str, mut text: impl FnMut(&T) -> String) -> String {
    let Some((first, others)) = items.split_first() else {
        return String::new();
    };
    let mut joined = text(first);
    for item in others {
        joined += separator;
        joined += &text(item);
    }
    joined
}

/// Joins the components of a tuple, with empty text for each gap.
fn join_components<'a>(
    components: &[Option<Ty<'a>>],
    separator: &str,
    text: impl Fn(Ty<'a>) -> String,
) -> String {
    join(components, separator, |component| {
        component.map_or_else(String::new, &text)
    })
}

fn brackets(length: Option<U256>) -> String {
    match length {
        Some(length) => format!("[{length}]"),
        None => "[]".into(),
    }
}

/// Renders an integer or a fraction, and abridges very long numbers.
fn number_text(value: Rational) -> String {
    let abridged = |number: &BigInt| match number.to_string() {
        text if text.len() <= MAX_SHOWN_DIGITS => text,
        text => format!(
            "{}...({} digits omitted)...{}",
            &text[..4],
            text.len() - 8,
            &text[text.len() - 4..]
        ),
    };
    let value = value.to_big();
    if value.is_integer() {
        abridged(value.numer())
    } else {
        format!("{} / {}", abridged(value.numer()), abridged(value.denom()))
    }
}

fn magic_type_string(magic: Magic) -> &'static str {
    match magic {
        Magic::Block => "block",
        Magic::Message => "msg",
        Magic::Transaction => "tx",
        Magic::Abi => "abi",
        Magic::Error => "error",
        Magic::Builtins => "builtin",
    }
}

fn magic_identifier(magic: Magic) -> &'static str {
    match magic {
        Magic::Block => "t_magic_block",
        Magic::Message => "t_magic_message",
        Magic::Transaction => "t_magic_transaction",
        Magic::Abi => "t_magic_abi",
        Magic::Error => "t_error",
        Magic::Builtins => "t_magic_builtin",
    }
}

fn location_keyword(location: DataLocation) -> &'static str {
    match location {
        DataLocation::Storage { .. } => "storage",
        DataLocation::Memory => "memory",
        DataLocation::Calldata => "calldata",
        DataLocation::Code { .. } => "code",
        DataLocation::Slice => "slice",
    }
}
