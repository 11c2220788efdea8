//! The fields of structs and the variants of data enums, with type arguments substituted.

use crate::hir::{Declarations, StructId, VariableId};
use crate::ty::{DataLocation, Ty, TyKind};

impl<'a> Declarations<'a> {
    /// Returns the instance of a generic struct with these type arguments. `generic` may be the
    /// declared struct or any instance of it.
    pub(crate) fn struct_instance(
        &self,
        generic: StructId,
        arguments: impl IntoIterator<Item = Ty<'a>>,
    ) -> StructId {
        let arguments: Vec<Ty> = arguments
            .into_iter()
            .map(|ty| self.types.as_part_of(ty, DataLocation::STORED))
            .collect();
        let declared = self.structs[generic].declared;
        if self.structs[declared].arguments == arguments {
            return declared;
        }
        self.structs
            .intern_instance(declared, self.types.alloc_slice(&arguments))
    }

    /// Returns the field types of a struct in storage.
    /// [`Types::as_part_of`](crate::ty::Types::as_part_of) moves one to another location.
    pub fn fields(&self, id: StructId) -> &'a [Ty<'a>] {
        let instance = &self.structs[id];
        instance.fields.get_or_init(|| {
            let declared = &self.structs[instance.declared];
            let fields = declared
                .fields
                .get()
                .expect("fields are resolved before they are asked for");
            let substitute = |&field: &Ty<'a>| {
                let field = self.substitute_in_part(field, declared.arguments, instance.arguments);
                self.types.as_part_of(field, DataLocation::STORED)
            };
            let substituted: Vec<Ty> = fields.iter().map(substitute).collect();
            self.types.alloc_slice(&substituted)
        })
    }

    /// Returns the struct of each variant of the data enum whose ABI tuple is `tuple`.
    pub fn variants(&self, tuple: StructId) -> impl ExactSizeIterator<Item = StructId> {
        let tuple = &self.structs[tuple];
        let declared = tuple
            .owning_enum
            .map_or(&[][..], |id| &self.enums[id].variants);
        declared
            .iter()
            .map(|&variant| self.struct_instance(variant, tuple.arguments.iter().copied()))
    }

    /// Returns the types of the variables that a pattern binds to the fields of a variant. A member
    /// of a plain enum has none.
    pub(crate) fn variant_fields(&self, ty: Ty<'a>, tag: usize) -> Vec<Ty<'a>> {
        let TyKind::DataEnum(tuple) = *ty else {
            return Vec::new();
        };
        let Some(variant) = self.variants(tuple).nth(tag) else {
            return Vec::new();
        };
        self.payload(variant)
            .map(|field| self.types.read_from(field, DataLocation::Memory))
            .collect()
    }

    /// Returns the fields of a variant that follow its tag. Those of reference type are in memory.
    pub fn payload(&self, variant: StructId) -> impl ExactSizeIterator<Item = Ty<'a>> {
        self.fields(variant)[1..]
            .iter()
            .map(|&field| self.types.as_part_of(field, DataLocation::Memory))
    }

    /// Returns the names of a getter's results: the fields of a struct, or else the name that a
    /// mapping gives to its values.
    pub fn getter_result_names(&self, id: VariableId) -> Vec<&'a str> {
        let variable = &self.variables[id];
        let Some(id) = variable.ty.innermost_struct() else {
            return vec![variable.syntax.ty.getter_names().1];
        };
        let fields = self.structs[id].syntax.fields.iter().zip(self.fields(id));
        fields
            .filter(|(_, ty)| ty.is_in_getter())
            .map(|(field, _)| field.name_text())
            .collect()
    }

    /// Returns the names of a getter's keys. Keys within a user-defined type have the empty name.
    pub fn getter_parameter_names(&self, id: VariableId) -> Vec<&'a str> {
        let variable = &self.variables[id];
        let mut names = variable.syntax.ty.getter_names().0;
        let count = variable.getter.map_or(0, |getter| getter.parameters.len());
        names.resize(count, "");
        names
    }
}
