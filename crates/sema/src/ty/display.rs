//! Types as text: for messages, for signatures, and in the two forms that solc's AST has.

use ferrosol_source::FileId;
use ferrosol_syntax::ast::{Mutability, NodeId};
use ferrosol_target::{Opcode, Release, U256, keccak256};
use num_bigint::BigInt;
use num_traits::Signed;

use super::{Callable, CallableKind, Location, Magic, Rational, Ty, TyKind};
use crate::hir::{Builtin, Declarations, Definition, Scope};

const MAX_SHOWN_DEPTH: u32 = 8;

/// Gives the id that a node has in the AST output.
pub type NodeNumbers<'f> = &'f dyn Fn(FileId, NodeId) -> u64;

impl<'a> Declarations<'a> {
    /// The type as a message names it: as it would be written, where it can be.
    pub fn show(&self, ty: Ty<'a>) -> String {
        let list = |types: &[Ty<'a>]| join(types, ", ", |&part| self.show(part));
        match *ty {
            TyKind::Rational { value, .. } => format!("literal {}", number_text(value)),
            TyKind::StringLiteral(bytes) => format!("string literal of {} bytes", bytes.len()),
            TyKind::Tuple(parts) => {
                format!(
                    "({})",
                    join(parts, ", ", |part| part
                        .map_or_else(String::new, |ty| self.show(ty)))
                )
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
            TyKind::Function(_) | TyKind::Special(_) => self.spell_callable(ty, &list),
            _ => match ty.location().filter(|_| ty.is_reference()) {
                Some(location) => {
                    format!("{} {}", self.canonical_name(ty), location_keyword(location))
                }
                None if ty == Ty::PAYABLE => self.type_string(ty, false),
                None => self.canonical_name(ty),
            },
        }
    }

    /// solc's `typeString`. Without locations it is the ABI's `internalType`.
    pub fn type_string(&self, ty: Ty<'a>, with_location: bool) -> String {
        let inner = |part: Ty<'a>| self.type_string(part, with_location);
        let list = |types: &[Ty<'a>]| join(types, ",", |&part| inner(part));
        let bare = match *ty {
            TyKind::Bool => "bool".into(),
            TyKind::Address { payable } => if payable {
                "address payable"
            } else {
                "address"
            }
            .into(),
            TyKind::Int { signed, bits } => format!("{}int{bits}", if signed { "" } else { "u" }),
            TyKind::Fixed {
                signed,
                bits,
                decimals,
            } => {
                format!("{}fixed{bits}x{decimals}", if signed { "" } else { "u" })
            }
            TyKind::FixedBytes(size) => format!("bytes{size}"),
            TyKind::Contract(id) if self.names_library(id) => {
                format!("library {}", self.contracts[id].name)
            }
            TyKind::Contract(id) => format!("contract {}", self.contracts[id].name),
            TyKind::Super(id) => format!("contract super {}", self.contracts[id].name),
            TyKind::Enum(_) | TyKind::Data(_) => format!("enum {}", self.canonical_name(ty)),
            TyKind::Struct(..) => format!("struct {}", self.canonical_name(ty)),
            TyKind::UserValue(_) | TyKind::Wrapper { .. } => self.canonical_name(ty),
            TyKind::Pointer(target) => return self.type_string(target, true),
            TyKind::Parameter(id) => self.type_parameters[id].syntax.name.text.into(),
            TyKind::Trait(id) => format!("trait {}", self.traits[id].syntax.name.text),
            TyKind::Function(_) | TyKind::Special(_) => self.spell_callable(ty, &list),
            TyKind::Bytes(_) => "bytes".into(),
            TyKind::String(_) => "string".into(),
            TyKind::Array {
                element, length, ..
            } => inner(element) + &brackets(length),
            TyKind::Mapping { key, value } => {
                return format!("mapping({} => {})", inner(key), inner(value));
            }
            TyKind::Slice(array) => return inner(array) + " slice",
            TyKind::Tuple(parts) => format!(
                "tuple({})",
                join(parts, ",", |part| part.map_or_else(String::new, inner))
            ),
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
            TyKind::Magic(magic) => magic_names(magic).0.into(),
            TyKind::Inaccessible => "inaccessible dynamic type".into(),
            TyKind::Error => "unknown".into(),
        };
        match ty.location().filter(|_| with_location && ty.is_reference()) {
            Some(Location::Storage { pointer: true }) => bare + " storage pointer",
            Some(Location::Storage { pointer: false }) => bare + " storage ref",
            Some(location) => bare + " " + location_keyword(location),
            None => bare,
        }
    }

    fn spell_callable(&self, ty: Ty<'a>, list: &dyn Fn(&[Ty<'a>]) -> String) -> String {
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
                self.within(self.functions[id].scope, self.functions[id].name)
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

    fn within(&self, scope: Scope, name: &str) -> String {
        scope.contract.map_or_else(
            || name.into(),
            |id| format!("{}.{name}", self.contracts[id].name),
        )
    }

    /// The scope, the name and the node of a type's declaration.
    pub fn declaration_of(&self, definition: Definition) -> (Scope, &'a str, NodeId) {
        match definition {
            Definition::Struct(id) => (
                self.structs[id].scope,
                self.structs[id].syntax.name.text,
                self.structs[id].syntax.id,
            ),
            Definition::Enum(id) => (
                self.enums[id].scope,
                self.enums[id].syntax.name.text,
                self.enums[id].syntax.id,
            ),
            Definition::ValueType(id) => (
                self.value_types[id].scope,
                self.value_types[id].syntax.name.text,
                self.value_types[id].syntax.id,
            ),
        }
    }

    /// Inference can make types whose text doubles at each level, so the deepest arguments are left out.
    fn declared_name(&self, ty: Ty<'a>, depth: u32) -> String {
        let Some((definition, arguments)) = self.definition(ty) else {
            return self.canonical_name(ty);
        };
        let (scope, name, _) = self.declaration_of(definition);
        self.within(scope, name)
            + &match arguments {
                [] => String::new(),
                _ if depth == MAX_SHOWN_DEPTH => "<..>".to_owned(),
                _ => format!(
                    "<{}>",
                    join(arguments, ",", |&argument| self
                        .declared_name(argument, depth + 1))
                ),
            }
    }

    /// The type as it is written in source, with the contract before the name of a type declared in one.
    pub fn canonical_name(&self, ty: Ty<'a>) -> String {
        match *ty {
            TyKind::Address { .. } => "address".into(),
            TyKind::Contract(id) => self.contracts[id].name.into(),
            _ if self.definition(ty).is_some() => self.declared_name(ty, 0),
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

    /// What a selector or a topic is the hash of. No parameter may have an [`abi_fault`](Self::abi_fault).
    pub fn signature(&self, name: &str, parameters: &[Ty<'a>], in_library: bool) -> String {
        let parameter = |&ty: &Ty<'a>| {
            self.abi_name(ty, in_library)
                + if in_library && ty.is_in_storage() {
                    " storage"
                } else {
                    ""
                }
        };
        format!("{name}({})", join(parameters, ",", parameter))
    }

    /// The name of a type in a signature. A library's signatures call declared types by their names.
    pub fn abi_name(&self, ty: Ty<'a>, in_library: bool) -> String {
        match *ty {
            TyKind::UserValue(id) => self.canonical_name(self.value_types[id].underlying()),
            TyKind::Wrapper { inner, .. } => self.abi_name(inner, in_library),
            TyKind::Array {
                element, length, ..
            } => self.abi_name(element, in_library) + &brackets(length),
            TyKind::Contract(_) if !in_library => "address".into(),
            TyKind::Enum(_) if !in_library => "uint8".into(),
            TyKind::Struct(id, _) | TyKind::Data(id) if !in_library && !self.is_recursive(id) => {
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
        rich.replace('$', "$$$")
            .replace(',', "_$_")
            .replace('(', "$_")
            .replace(')', "_$")
    }

    /// [`type_identifier`](Self::type_identifier) with its punctuation, as storage layouts have it.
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
            _ if let Some((definition, arguments)) = self.definition(ty) => {
                let kind = match definition {
                    Definition::Struct(_) => "struct",
                    Definition::Enum(_) => "enum",
                    Definition::ValueType(_) => "userDefinedValueType",
                };
                let (scope, name, node) = self.declaration_of(definition);
                declared(kind, name, scope.file, node)
                    + &if arguments.is_empty() {
                        String::new()
                    } else {
                        format!("_of{}", list(arguments))
                    }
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
            TyKind::Function(_) | TyKind::Special(_) => {
                ty.callable().map_or_else(String::new, |it| {
                    callable_identifier(it, self.release, &list)
                })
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
                format!(
                    "t_tuple({})",
                    join(parts, ",", |part| part.map_or_else(String::new, inner))
                )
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
            TyKind::Magic(magic) => magic_names(magic).1.into(),
            TyKind::Inaccessible => "t_inaccessible".into(),
            _ => format!("t_{}", self.type_string(ty, false).replace(' ', "_")),
        };
        match ty.location() {
            Some(Location::Storage { pointer: false }) => bare + "_storage",
            Some(location) => format!("{bare}_{}_ptr", location_keyword(location)),
            None => bare,
        }
    }
}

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
    for (given, name) in [
        (options.gas, "gas"),
        (options.value, "value"),
        (options.salt, "salt"),
    ] {
        text += if given { name } else { "" };
    }
    if attached {
        text += if release >= Release(18) {
            "attached_to"
        } else {
            "bound_to"
        };
        text += &list(&parameters[..1]);
    }
    text
}

fn join<T>(items: &[T], separator: &str, text: impl FnMut(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(separator)
}

fn brackets(length: Option<U256>) -> String {
    length.map_or_else(|| "[]".into(), |length| format!("[{length}]"))
}

fn number_text(value: Rational) -> String {
    let abridged = |number: &BigInt| match number.to_string() {
        text if text.len() <= 32 => text,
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

/// The `typeString` and the `typeIdentifier`.
fn magic_names(magic: Magic) -> (&'static str, &'static str) {
    match magic {
        Magic::Block => ("block", "t_magic_block"),
        Magic::Message => ("msg", "t_magic_message"),
        Magic::Transaction => ("tx", "t_magic_transaction"),
        Magic::Abi => ("abi", "t_magic_abi"),
        Magic::Error => ("error", "t_error"),
        Magic::Builtins => ("builtin", "t_magic_builtin"),
    }
}

fn location_keyword(location: Location) -> &'static str {
    match location {
        Location::Storage { .. } => "storage",
        Location::Memory => "memory",
        Location::Calldata => "calldata",
        Location::Code { .. } => "code",
        Location::Slice => "slice",
    }
}

pub fn mutability_keyword(mutability: Mutability) -> &'static str {
    match mutability {
        Mutability::Pure => "pure",
        Mutability::View => "view",
        Mutability::NonPayable => "nonpayable",
        Mutability::Payable => "payable",
    }
}
