//! Structs: the declared ones, and an instance of a generic one for each list of type arguments that is asked for.
//!
//! Threads add instances at any time, so their ids have no stable order. Each variant of a data enum is a struct
//! too, of the tag and its payload, and so is the tuple of all variants that stands for the enum in the ABI.

use std::ops::Index;
use std::sync::{Mutex, OnceLock, PoisonError};

use ferrosol_syntax::ast;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::{Declarations, EnumId, Scope, StructId};
use crate::layout::Layout;
use crate::ty::{Facts, Location, Ty, TyKind};

pub struct Struct<'a> {
    pub syntax: &'a ast::Struct<'a>,
    pub scope: Scope,
    /// The struct as it is declared, which may be this one.
    pub declared: StructId,
    /// As parts of a container in storage. Those of a declared struct are its type parameters.
    pub arguments: &'a [Ty<'a>],
    /// The data enum whose variant or tuple it is.
    pub enumeration: Option<EnumId>,
    pub(crate) fields: OnceLock<&'a [Ty<'a>]>,
    pub(crate) facts: OnceLock<Facts>,
    pub(crate) layout: OnceLock<Layout>,
    pub(crate) words: OnceLock<usize>,
}

#[derive(Default)]
pub struct Structs<'a> {
    pub declared: IndexVec<StructId, Struct<'a>>,
    instances: boxcar::Vec<Struct<'a>>,
    known: Mutex<FxHashMap<(StructId, &'a [Ty<'a>]), StructId>>,
}

impl<'a> Struct<'a> {
    fn new(
        syntax: &'a ast::Struct<'a>,
        scope: Scope,
        declared: StructId,
        arguments: &'a [Ty<'a>],
        enumeration: Option<EnumId>,
    ) -> Self {
        let (fields, facts, layout, words) = Default::default();
        Struct {
            syntax,
            scope,
            declared,
            arguments,
            enumeration,
            fields,
            facts,
            layout,
            words,
        }
    }
}

impl<'a> Index<StructId> for Structs<'a> {
    type Output = Struct<'a>;

    fn index(&self, id: StructId) -> &Struct<'a> {
        self.declared
            .get(id)
            .unwrap_or_else(|| &self.instances[id.index() - self.declared.len()])
    }
}

impl<'a> Structs<'a> {
    /// All must be declared before the first instance is asked for.
    pub(crate) fn declare(
        &mut self,
        syntax: &'a ast::Struct<'a>,
        scope: Scope,
        parameters: &'a [Ty<'a>],
        enumeration: Option<EnumId>,
    ) -> StructId {
        self.declared.push(Struct::new(
            syntax,
            scope,
            self.declared.next_idx(),
            parameters,
            enumeration,
        ))
    }

    /// Gives every field the type of a fault, so that walks into structs come to an end.
    pub(crate) fn give_up(&mut self, errors: impl Fn(usize) -> &'a [Ty<'a>]) {
        let instances = std::mem::take(&mut self.instances).into_iter();
        self.instances = instances
            .map(|it| Struct {
                fields: OnceLock::new(),
                ..it
            })
            .collect();
        for it in self.declared.iter_mut() {
            it.fields = errors(it.syntax.fields.len()).into();
        }
    }
}

impl<'a> Declarations<'a> {
    /// The struct that is declared as `generic` is, with other arguments.
    pub(crate) fn instance(
        &self,
        generic: StructId,
        arguments: impl IntoIterator<Item = Ty<'a>>,
    ) -> StructId {
        let arguments: Vec<Ty> = arguments
            .into_iter()
            .map(|ty| self.types.as_part_of(ty, Location::STORED))
            .collect();
        let structs = &self.structs;
        let declared = &self.structs[self.structs[generic].declared];
        if declared.arguments == arguments {
            return declared.declared;
        }
        let arguments = self.types.store(&arguments);
        let add = || {
            let instance = Struct::new(
                declared.syntax,
                declared.scope,
                declared.declared,
                arguments,
                declared.enumeration,
            );
            StructId::new(structs.declared.len() + structs.instances.push(instance))
        };
        *structs
            .known
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry((declared.declared, arguments))
            .or_insert_with(add)
    }

    /// As in storage; [`Types::as_part_of`](crate::ty::Types::as_part_of) gives a field's type elsewhere.
    pub fn fields(&self, id: StructId) -> &'a [Ty<'a>] {
        let this = &self.structs[id];
        this.fields.get_or_init(|| {
            let declared = &self.structs[this.declared];
            let fields = declared
                .fields
                .get()
                .expect("fields are resolved before they are asked for");
            let field = |&ty: &Ty<'a>| {
                self.types.as_part_of(
                    self.part_with(ty, declared.arguments, this.arguments),
                    Location::STORED,
                )
            };
            self.types
                .store(&fields.iter().map(field).collect::<Vec<_>>())
        })
    }

    /// The variants of the data enum that has this tuple.
    pub fn variants(&self, tuple: StructId) -> impl ExactSizeIterator<Item = StructId> {
        let tuple = &self.structs[tuple];
        let declared = tuple
            .enumeration
            .map_or(&[][..], |id| &self.enums[id].variants);
        declared
            .iter()
            .map(|&variant| self.instance(variant, tuple.arguments.iter().copied()))
    }

    /// The types that the fields of a variant are read into. A member of a plain enum has none.
    pub(crate) fn variant_fields(&self, ty: Ty<'a>, tag: usize) -> Vec<Ty<'a>> {
        let TyKind::Data(tuple) = *ty else {
            return Vec::new();
        };
        self.variants(tuple)
            .nth(tag)
            .into_iter()
            .flat_map(|variant| self.payload(variant))
            .map(|field| self.types.read_from(field, Location::Memory))
            .collect()
    }

    /// The fields of a variant after its tag, as they are held in a value.
    pub fn payload(&self, variant: StructId) -> impl ExactSizeIterator<Item = Ty<'a>> {
        self.fields(variant)[1..]
            .iter()
            .map(|&field| self.types.as_part_of(field, Location::Memory))
    }
}
