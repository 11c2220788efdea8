//! Chooses the offsets of the static objects, and the size of each entry point's static area.
//!
//! Sites whose objects flow to the same parameter or result form a *class*, as in Steensgaard's
//! unification ("Points-to Analysis in Almost Linear Time", 1996). A class gets one offset if its
//! sites do not interfere, so that the parameter becomes a constant too. Classes are placed by
//! first fit, and those that the most entry points share come first.
//!
//! The heap lies above the static area. So an entry point pays for the memory of its static objects
//! even on a path that makes none of them, and a class is placed only if it is worth that.
//!
//! Soundness rests only on [`Layout::first_fit`] and on the reservation in [`Layout::place`]. The
//! rest decides what is profitable.

use std::cmp::Reverse;
use std::ops::Range;

use ferrosol_ir::tuning::passes::static_objects as tuning;
use ferrosol_ir::{FuncId, Op};
use fixedbitset::FixedBitSet;

use super::lifetimes::Lifetimes;
use super::sites::{SiteSet, Sites, members};
use crate::analysis::object_uses::{Holder, ObjectUses};
use crate::body::{Bodies, PassContext};

/// The gas for each word by which memory grows, as long as it is small.
const GAS_PER_WORD: f32 = 3.0;

/// Where the static objects lie. All sizes and offsets are in words.
pub(super) struct Layout {
    /// For each site, its offset from the start of the heap. `None` if it stays dynamic.
    pub offsets: Vec<Option<u32>>,
    /// For each entry point, the size of its static area.
    pub reserved_words: Vec<u32>,
    /// For each entry point, how often it is expected to run.
    frequencies: Vec<f32>,
}

/// Sites that are to share one offset.
struct Class {
    sites: SiteSet,
    /// The size of the largest.
    words: u32,
    /// The entry points that reach any of them.
    entry_points: FixedBitSet,
}

impl Class {
    fn new(set: SiteSet, sites: &Sites) -> Class {
        let mut class = Class {
            sites: set,
            words: 0,
            entry_points: FixedBitSet::new(),
        };
        for site in members(set).map(|index| &sites.list[index]) {
            class.words = class.words.max(site.words);
            let reaching = sites.reached_from[site.function].as_ref();
            class
                .entry_points
                .union_with(reaching.expect("only entry points reach a site"));
        }
        class
    }
}

impl Layout {
    pub(super) fn plan(
        bodies: &Bodies,
        sites: &Sites,
        uses: &ObjectUses,
        lifetimes: &Lifetimes,
        context: &PassContext,
    ) -> Layout {
        let entry_points = sites.entry_points.iter();
        let mut layout = Layout {
            offsets: vec![None; sites.list.len()],
            reserved_words: vec![0; sites.entry_points.len()],
            frequencies: entry_points
                .map(|&id| bodies[id].function.frequency)
                .collect(),
        };
        let mut classes = find_classes(sites, uses, lifetimes);
        classes.sort_by_key(|class| Reverse(class.entry_points.count_ones(..)));
        for class in &classes {
            let offset = layout.first_fit(class, sites, lifetimes);
            if layout.is_profitable(class, offset, sites, context) {
                layout.place(class, offset);
            }
        }
        layout.align_heaps(bodies, sites, context);
        layout
    }

    /// Whether a site has a fixed address at which no object can have been before.
    pub(super) fn finds_zeros(&self, site: usize, sites: &Sites, lifetimes: &Lifetimes) -> bool {
        let Some(own) = self.extent(site, sites) else {
            return false;
        };
        members(lifetimes.predecessors(site))
            .filter_map(|earlier| self.extent(earlier, sites))
            .all(|earlier| earlier.end <= own.start || own.end <= earlier.start)
    }

    /// The words that a site takes, if it has been placed.
    fn extent(&self, site: usize, sites: &Sites) -> Option<Range<u32>> {
        let start = self.offsets[site]?;
        Some(start..start + sites.list[site].words)
    }

    /// The lowest offset at which a class overlaps no placed site that interferes with it.
    fn first_fit(&self, class: &Class, sites: &Sites, lifetimes: &Lifetimes) -> u32 {
        let mut taken: Vec<Range<u32>> = (0..sites.list.len())
            .filter(|&other| members(class.sites).any(|site| lifetimes.interfere(site, other)))
            .filter_map(|other| self.extent(other, sites))
            .collect();
        taken.sort_by_key(|extent| extent.start);
        let mut offset = 0;
        for extent in taken {
            if offset + class.words <= extent.start {
                break;
            }
            offset = offset.max(extent.end);
        }
        offset
    }

    fn is_profitable(
        &self,
        class: &Class,
        offset: u32,
        sites: &Sites,
        context: &PassContext,
    ) -> bool {
        let end = offset + class.words;
        let mut gain = 0.0;
        for site in members(class.sites).map(|index| &sites.list[index]) {
            let words = site.words as f32;
            let bytes = tuning::SITE_BYTES + tuning::WORD_BYTES * words;
            let gas = tuning::SITE_GAS + tuning::WORD_GAS * words;
            gain += context.model.price(bytes, gas, site.frequency);
        }
        end <= tuning::MAX_AREA_WORDS && gain > self.growth_price(&class.entry_points, end, context)
    }

    /// The price of making the static areas of some entry points at least `words` large.
    fn growth_price(&self, entry_points: &FixedBitSet, words: u32, context: &PassContext) -> f32 {
        let price_of = |index: usize| {
            let added = words.saturating_sub(self.reserved_words[index]);
            let gas = GAS_PER_WORD * added as f32;
            context.model.price(0.0, gas, self.frequencies[index])
        };
        entry_points.ones().map(price_of).sum()
    }

    fn place(&mut self, class: &Class, offset: u32) {
        for site in members(class.sites) {
            self.offsets[site] = Some(offset);
        }
        self.reserve(&class.entry_points, offset + class.words);
    }

    fn reserve(&mut self, entry_points: &FixedBitSet, words: u32) {
        for index in entry_points.ones() {
            self.reserved_words[index] = self.reserved_words[index].max(words);
        }
    }

    /// Starts the heaps of several entry points at one address, if they share a function that reads
    /// the free memory pointer. The pointer may then be a constant there.
    fn align_heaps(&mut self, bodies: &Bodies, sites: &Sites, context: &PassContext) {
        let mut readers: Vec<FuncId> = bodies
            .indices()
            .filter(|&id| {
                let mut insts = bodies[id].function.placed_insts();
                insts.any(|inst| inst.op == Op::FreePointer)
            })
            .collect();
        let frequency_of = |id: FuncId| bodies[id].function.frequency;
        readers.sort_by(|&a, &b| frequency_of(b).total_cmp(&frequency_of(a)));

        // Entry points that have been aligned form a group, and can only grow together.
        let mut groups = DisjointSets::default();
        for id in readers {
            let Some(reaching) = &sites.reached_from[id] else {
                continue;
            };
            let leaders: FixedBitSet = reaching.ones().map(|index| groups.find(index)).collect();
            let Some(first) = leaders.ones().next() else {
                continue;
            };
            let joined: FixedBitSet = (0..self.reserved_words.len())
                .filter(|&index| leaders.contains(groups.find(index)))
                .collect();
            let sizes = joined.ones().map(|index| self.reserved_words[index]);
            let words = sizes.max().unwrap_or(0);

            let gain = context
                .model
                .price(tuning::READ_BYTES, tuning::READ_GAS, frequency_of(id));
            if gain > self.growth_price(&joined, words, context) {
                self.reserve(&joined, words);
                for leader in leaders.ones() {
                    groups.union(first, leader);
                }
            }
        }
    }
}

/// Partitions the sites that can have a fixed address. No two sites of a class interfere.
fn find_classes(sites: &Sites, uses: &ObjectUses, lifetimes: &Lifetimes) -> Vec<Class> {
    let mut unified = DisjointSets::default();
    for (source, receiver) in uses.handovers() {
        unified.union(source, receiver);
    }
    let mut leaders = Vec::new();
    for site in &sites.list {
        let holder = uses.index_of(Holder::Object(site.function, site.inst));
        leaders.push(unified.find(holder.expect("every object is a holder")));
    }

    let mut sets: Vec<SiteSet> = Vec::new();
    for site in (0..sites.list.len()).filter(|&site| !lifetimes.interfere(site, site)) {
        let can_share =
            |other: usize| leaders[other] == leaders[site] && !lifetimes.interfere(site, other);
        match sets.iter_mut().find(|set| members(**set).all(can_share)) {
            Some(set) => *set |= 1 << site,
            None => sets.push(1 << site),
        }
    }
    sets.into_iter().map(|set| Class::new(set, sites)).collect()
}

/// A union-find structure over all indices, each of which starts in a set of its own.
#[derive(Default)]
struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    /// The index that stands for the set of `index`.
    fn find(&mut self, mut index: usize) -> usize {
        self.parents.extend(self.parents.len()..=index);
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    fn union(&mut self, a: usize, b: usize) {
        let a = self.find(a);
        let b = self.find(b);
        self.parents[a.max(b)] = a.min(b);
    }
}
