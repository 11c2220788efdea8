//! Attributes gas to source lines.
//!
//! Each instruction is charged to the [`Site`] of its state. The paths through one visit of a node
//! exclude each other, and so do the endings of a call, so a line pays only for the most expensive
//! of them. All other charges of a line are added up.

use std::collections::BTreeMap;

use ferrosol_source::FileId;

use super::Walk;
use crate::formula::{self, LineCost};
use crate::polynomial::Polynomial;
use crate::prover::fact_lists::Facts;
use crate::site::Site;

/// All endings count as paths of this one visit.
const ENDINGS_VISIT: u32 = 0;

/// What some consecutive instructions with the same site cost on one path.
pub(super) struct LineCharge {
    visit: u32,
    path: u32,
    pub site: Site,
    /// How many of the outermost loops the code has left for good. See [`Walk::exited_loops`].
    pub exited_loops: u32,
    /// The facts at the first instruction. They tell whether it runs after the test of a loop.
    pub facts: Facts,
    pub price: Polynomial,
}

/// The charges of one walk.
pub(super) struct LineCharges {
    /// Whether the gas of each line was asked for. If not, the list stays empty.
    pub is_enabled: bool,
    pub list: Vec<LineCharge>,
    /// The number of the current path. Visits take their numbers from the same sequence.
    path: u32,
    /// The number of the current visit of a node.
    visit: u32,
}

/// A price, with one site on the line that pays it.
pub(super) struct LinePrice {
    pub site: Site,
    pub price: Polynomial,
}

/// Sites are counted together if they have the same key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LineKey {
    Source(FileId, usize),
    Caller,
}

impl LineCharges {
    pub(super) fn new(is_enabled: bool) -> LineCharges {
        LineCharges {
            is_enabled,
            list: Vec::new(),
            path: ENDINGS_VISIT,
            visit: ENDINGS_VISIT,
        }
    }

    /// Starts a visit of a node, whose charges add to those of all other visits.
    pub(super) fn begin_node(&mut self) {
        self.begin_path();
        self.visit = self.path;
    }

    /// Starts a path, which is an alternative to the other paths of the current visit.
    pub(super) fn begin_path(&mut self) {
        self.path += 1;
    }

    /// Starts an ending, which is an alternative to all other endings.
    pub(super) fn begin_ending(&mut self) {
        self.visit = ENDINGS_VISIT;
        self.begin_path();
    }
}

impl Walk<'_> {
    /// Charges a price to a site, on the current path.
    pub(super) fn charge(&mut self, site: Site, price: Polynomial, facts: Facts) {
        let charges = &mut self.charges;
        if !charges.is_enabled || site == Site::Unknown {
            return;
        }
        if let Some(last) = charges.list.last_mut()
            && last.path == charges.path
            && last.site == site
        {
            last.price.accumulate(&price);
            return;
        }
        charges.list.push(LineCharge {
            visit: charges.visit,
            path: charges.path,
            site,
            exited_loops: self.exited_loops.unwrap_or(0),
            facts,
            price,
        });
    }

    /// Totals the charges of each line.
    pub(super) fn prices_by_line(&self) -> Vec<LinePrice> {
        // Add up the charges along each path.
        let mut lines: BTreeMap<LineKey, LinePrice> = BTreeMap::new();
        let mut by_path: BTreeMap<(LineKey, u32, u32), Polynomial> = BTreeMap::new();
        for charge in &self.charges.list {
            let line = match charge.site {
                Site::At(span) => LineKey::Source(span.file, self.analysis.line_number(span)),
                _ => LineKey::Caller,
            };
            lines.entry(line).or_insert(LinePrice {
                site: charge.site,
                price: Polynomial::default(),
            });
            let price = self.variables.resolve_for_line(charge.price.clone());
            let key = (line, charge.visit, charge.path);
            by_path.entry(key).or_default().accumulate(&price);
        }

        // Take the most expensive path of each visit, and add up the visits.
        let mut by_visit: BTreeMap<(LineKey, u32), Polynomial> = BTreeMap::new();
        for ((line, visit, _), price) in by_path {
            by_visit.entry((line, visit)).or_default().raise_to(&price);
        }
        for ((line, _), price) in by_visit {
            lines
                .entry(line)
                .and_modify(|total| total.price.accumulate(&price));
        }
        lines.into_values().collect()
    }

    /// The totals as they are written out, sorted by file name and line.
    pub(super) fn line_costs(&self) -> Vec<LineCost> {
        let mut costs = Vec::new();
        for line in self.prices_by_line() {
            let gas = self.variables.to_terms(&line.price);
            if let Some(place) = self.analysis.place(line.site) {
                let text = formula::format_terms(&gas);
                costs.push(LineCost { place, text, gas });
            }
        }
        costs.sort_by(|a, b| a.place.cmp(&b.place));
        costs
    }
}
