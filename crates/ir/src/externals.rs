//! Separates the content of a function from the numbers that depend on the rest of the program.
//!
//! A comment moves the spans of all that follows it, and a new contract renumbers functions and
//! symbols. Such a span or id is an *external*. [`Function::hash_content`] hashes each external as
//! its position in a table of first uses, and returns that table. Two functions thus hash alike if
//! they differ only by a one-to-one renaming of their externals.
//!
//! ```text
//! v1 = @f17(v0)    at 410..420        v1 = @#0(v0)    at #1
//! v2 = @f4(v1)     at 405..421   ->   v2 = @#2(v1)    at #3     [f17, 410..420, f4, 405..421]
//! v3 = @f17(v2)    at 405..421        v3 = @#0(v2)    at #3
//! ```
//!
//! Every structure is taken apart by a pattern without `..`, so this file does not compile until it
//! covers a new field or operation.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use ferrosol_source::Span;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{
    BlobId, BlockData, Data, FuncId, Function, InstData, LocalWord, ObjectId, Op, Origin, SiteData,
    SymbolId,
};

/// Something that code refers to by a number which other parts of the program can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum External {
    /// A piece of source text.
    Span(Span),
    /// A local variable, which is known by its position in the source.
    Local(LocalWord),
    /// A callee.
    Function(FuncId),
    /// An object whose offset or size the code takes.
    Object(ObjectId),
    /// Embedded bytes.
    Blob(BlobId),
    /// An immutable or a library.
    Symbol(SymbolId),
}

/// The externals of some code, in the order of their first use.
pub type Externals = IndexSet<External, FxBuildHasher>;

impl From<Data> for External {
    fn from(data: Data) -> External {
        match data {
            Data::Object(id) => External::Object(id),
            Data::Blob(id) => External::Blob(id),
        }
    }
}

impl Function {
    /// Feeds all of the function to `hasher`, apart from the numbers of its externals, which it
    /// returns.
    ///
    /// # Panics
    ///
    /// Panics if the function has been given a profile, as only the optimizer's copies are.
    pub fn hash_content(&self, hasher: &mut impl Hasher) -> Externals {
        let Function {
            name,
            span,
            result_count,
            attributes,
            frequency,
            counts,
            blocks,
            insts,
            values,
            sites,
            constants,
        } = self;
        assert!(counts.is_none(), "a profile is no part of the content");

        let mut content = ContentHasher {
            hasher,
            externals: Externals::default(),
        };
        content.plain((name, result_count, attributes, frequency.to_bits(), values));
        content.plain((blocks.len(), insts.len(), sites.len(), constants.len()));
        content.external(External::Span(*span));
        for constant in constants {
            content.plain(constant);
        }
        for site in sites {
            content.site(site);
        }
        for block in blocks {
            content.block(block);
            // An instruction that no block lists is never read, and its ids may be out of date.
            for &inst in &block.insts {
                content.inst(&insts[inst]);
            }
        }
        content.externals
    }
}

struct ContentHasher<'h, H> {
    hasher: &'h mut H,
    externals: Externals,
}

impl<H: Hasher> ContentHasher<'_, H> {
    /// Hashes a value that holds no external.
    fn plain(&mut self, value: impl Hash) {
        value.hash(self.hasher);
    }

    fn external(&mut self, external: External) {
        let (position, _) = self.externals.insert_full(external);
        self.plain((discriminant(&external), position));
    }

    fn origin(&mut self, Origin { span, site }: Origin) {
        self.external(External::Span(span));
        self.plain(site);
    }

    fn site(&mut self, site: &SiteData) {
        let SiteData {
            call,
            callee,
            modifier_depth,
        } = *site;
        self.origin(call);
        self.external(External::Span(callee));
        self.plain(modifier_depth);
    }

    fn block(&mut self, block: &BlockData) {
        let BlockData {
            params,
            insts,
            terminator,
            origin,
        } = block;
        self.plain((params, insts, terminator));
        self.origin(*origin);
    }

    fn inst(&mut self, inst: &InstData) {
        let InstData {
            op,
            args,
            results,
            origin,
        } = inst;
        if let Some(external) = external_of(*op) {
            self.plain(discriminant(op));
            self.external(external);
        } else {
            self.plain(op);
        }
        self.plain((args, results));
        self.origin(*origin);
    }
}

/// The external of an operation whose only immediate operand is one.
fn external_of(op: Op) -> Option<External> {
    match op {
        Op::Call(callee) => Some(External::Function(callee)),
        Op::DataOffset(data) | Op::DataSize(data) => Some(data.into()),
        Op::Verbatim(blob) => Some(External::Blob(blob)),
        Op::LoadImmutable(symbol) | Op::SetImmutable(symbol) | Op::LinkSymbol(symbol) => {
            Some(External::Symbol(symbol))
        }
        Op::DebugValue(word) | Op::DebugEnd(word) => Some(External::Local(word)),
        Op::Evm(_)
        | Op::Guard(_)
        | Op::Fail(_)
        | Op::Checked(..)
        | Op::Alloc
        | Op::Object(_)
        | Op::FreePointer
        | Op::Reclaim
        | Op::AssumeRange(_)
        | Op::MappingSlot
        | Op::DataSlot
        | Op::HeapStart(_)
        | Op::Mark
        | Op::Marker(_) => None,
    }
}
