//! The gas of each source line.
//!
//! An instruction is charged to the [`Site`] of its state. The paths through one node exclude each other, and so do
//! the endings of a call, so a line pays for the most expensive of them. All else is added up.

use std::collections::BTreeMap;

use ferrosol_source::FileId;

use crate::code::Site;
use crate::fact_lists::Facts;
use crate::formula::{self, LineCost};
use crate::polynomial::Polynomial;
use crate::state::State;
use crate::walk::Walk;

/// The visit that all endings share.
const ENDINGS: u32 = 0;

/// What some instructions in a row cost on one path.
pub(crate) struct Charge {
    visit: u32,
    path: u32,
    pub site: Site,
    /// See [`Walk::loops_left`].
    pub loops_left: u32,
    pub facts: Facts,
    pub price: Polynomial,
}

pub(crate) struct Charges {
    pub is_enabled: bool,
    pub list: Vec<Charge>,
    /// Numbers the runs of nodes and of paths.
    counter: u32,
    visit: u32,
}

/// What sites must agree on to be counted together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Line {
    Source(FileId, usize),
    Caller,
}

impl Charges {
    pub(crate) fn new(is_enabled: bool) -> Charges {
        Charges {
            is_enabled,
            list: Vec::new(),
            counter: ENDINGS,
            visit: ENDINGS,
        }
    }

    pub(crate) fn begin_node(&mut self) {
        self.counter += 1;
        self.visit = self.counter;
    }

    pub(crate) fn begin_path(&mut self) {
        self.counter += 1;
    }

    pub(crate) fn begin_ending(&mut self) {
        self.visit = ENDINGS;
        self.begin_path();
    }
}

impl Walk<'_> {
    pub(crate) fn charge(&mut self, site: Site, price: Polynomial, state: &State) {
        let Charges {
            is_enabled,
            ref mut list,
            counter: path,
            visit,
        } = self.charges;
        if !is_enabled || site == Site::Unknown {
            return;
        }
        match list.last_mut() {
            Some(last) if last.path == path && last.site == site => last.price.grow(&price),
            _ => {
                let loops_left = self.loops_left.unwrap_or(0);
                list.push(Charge {
                    visit,
                    path,
                    site,
                    loops_left,
                    facts: state.facts,
                    price,
                });
            }
        }
    }

    /// The price of each line, with one site on that line.
    pub(crate) fn prices_by_line(&self) -> Vec<(Site, Polynomial)> {
        let mut on_paths: BTreeMap<(Line, u32, u32), Polynomial> = BTreeMap::new();
        let mut lines: BTreeMap<Line, (Site, Polynomial)> = BTreeMap::new();
        for charge in &self.charges.list {
            let line = match charge.site {
                Site::At(span) => Line::Source(span.file, self.analysis.line(span)),
                _ => Line::Caller,
            };
            lines
                .entry(line)
                .or_insert((charge.site, Polynomial::default()));
            let price = self.symbols.resolve_for_line(charge.price.clone());
            on_paths
                .entry((line, charge.visit, charge.path))
                .or_default()
                .grow(&price);
        }
        let mut in_visits: BTreeMap<(Line, u32), Polynomial> = BTreeMap::new();
        for ((line, visit, _), price) in on_paths {
            in_visits.entry((line, visit)).or_default().raise(&price);
        }
        for ((line, _), price) in in_visits {
            lines.entry(line).and_modify(|total| total.1.grow(&price));
        }
        lines.into_values().collect()
    }

    pub(crate) fn line_costs(&self) -> Vec<LineCost> {
        let cost = |(site, price): (Site, Polynomial)| {
            let gas = self.symbols.terms(&price);
            Some(LineCost {
                place: self.analysis.place(site)?,
                text: formula::spelled(&gas),
                gas,
            })
        };
        let mut costs: Vec<LineCost> = self.prices_by_line().into_iter().filter_map(cost).collect();
        costs.sort_by(|a, b| a.place.cmp(&b.place));
        costs
    }
}
