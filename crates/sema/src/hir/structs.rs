//! The table of structs: the declared ones, and the instances of generic ones.
//!
//! Threads add instances at any time, so the ids of instances have no stable order. A data enum is
//! represented by structs too: one for each variant, which holds the tag and the payload, and one
//! for the tuple of all variants, which stands for the enum in the ABI.

use std::ops::Index;
use std::sync::{Mutex, OnceLock, PoisonError};

use ferrosol_syntax::ast;
use ferrosol_target::U256;
use oxc_index::IndexVec;
use rustc_hash::FxHashMap;

use super::Scope;
use crate::ids::{EnumId, StructId};
use crate::ty::{StructProperties, Ty};

/// A declared struct or an instance of a generic one.
pub struct Struct<'a> {
    /// The declaration, which all instances share.
    pub syntax: &'a ast::Struct<'a>,
    /// Where it is declared.
    pub scope: Scope,
    /// The declared struct that this is an instance of. A declared struct has its own id here.
    pub declared: StructId,
    /// The type arguments, as parts of a container in storage. For a declared struct, these are its
    /// type parameters.
    pub arguments: &'a [Ty<'a>],
    /// The data enum that this struct is a variant or the tuple of.
    pub owning_enum: Option<EnumId>,
    /// The field types. An instance computes them on first use.
    pub(crate) fields: OnceLock<&'a [Ty<'a>]>,
    /// The cached flags and sizes.
    pub(crate) properties: OnceLock<StructProperties>,
    /// The cached storage layout.
    pub(crate) layout: OnceLock<PackedLayout>,
    /// For the tuple of a data enum, the cached number of stack words in a value.
    pub(crate) words: OnceLock<usize>,
}

/// All structs, indexed by [`StructId`]. The ids of instances follow those of declared structs.
#[derive(Default)]
pub struct Structs<'a> {
    /// The structs that come from declarations.
    pub declared: IndexVec<StructId, Struct<'a>>,
    /// This vector can grow through a shared reference without moving its elements.
    instances: boxcar::Vec<Struct<'a>>,
    /// Finds an instance by its declared struct and its type arguments.
    instance_ids: Mutex<FxHashMap<(StructId, &'a [Ty<'a>]), StructId>>,
}

impl<'a> Struct<'a> {
    fn new(
        syntax: &'a ast::Struct<'a>,
        scope: Scope,
        declared: StructId,
        arguments: &'a [Ty<'a>],
        enumeration: Option<EnumId>,
    ) -> Self {
        Struct {
            syntax,
            scope,
            declared,
            arguments,
            owning_enum: enumeration,
            fields: OnceLock::new(),
            properties: OnceLock::new(),
            layout: OnceLock::new(),
            words: OnceLock::new(),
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
    /// Adds a declared struct. All of them must be added before the first instance.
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

    /// Returns the instance of `declared` with these normalized arguments, and adds it if it is
    /// new.
    pub(crate) fn intern_instance(&self, declared: StructId, arguments: &'a [Ty<'a>]) -> StructId {
        let mut ids = self
            .instance_ids
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *ids.entry((declared, arguments)).or_insert_with(|| {
            let Struct {
                syntax,
                scope,
                owning_enum: enumeration,
                ..
            } = self[declared];
            let instance = Struct::new(syntax, scope, declared, arguments, enumeration);
            StructId::new(self.declared.len() + self.instances.push(instance))
        })
    }

    /// Gives every field the error type, so that traversals of infinite structs terminate.
    /// `errors(n)` must return a list of `n` error types.
    pub(crate) fn poison_fields(&mut self, errors: impl Fn(usize) -> &'a [Ty<'a>]) {
        let without_fields = |instance| Struct {
            fields: OnceLock::new(),
            ..instance
        };
        let instances = std::mem::take(&mut self.instances);
        self.instances = instances.into_iter().map(without_fields).collect();
        for declared in &mut self.declared {
            declared.fields = errors(declared.syntax.fields.len()).into();
        }
    }
}

/// Where a state variable or a field starts in storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StoragePosition {
    /// The first slot, counted from the start of storage or of the enclosing struct.
    pub slot: U256,
    /// The distance in bytes from the least significant end of the slot.
    pub offset: u8,
}

/// The storage layout of a sequence of fields or state variables.
#[derive(Debug)]
pub(crate) struct PackedLayout {
    /// The position of each, relative to the first slot.
    pub positions: Vec<StoragePosition>,
    /// The number of slots that they take together. It saturates at `U256::MAX`.
    pub slots: U256,
}
