//! Follows the source map through a running frame.
//!
//! An instruction without a range belongs to the site of the one before it, or after a return to that of the call.

use std::rc::Rc;

use ferrosol_target::Opcode;
use rustc_hash::FxHashMap;
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site {
    source: usize,
    start: usize,
    length: usize,
}

/// The name and the text of each source, by its number.
pub(super) struct Sources(FxHashMap<usize, (String, String)>);

/// The site of the instruction at each offset, and the letter for its kind of jump.
pub(super) struct Map(FxHashMap<usize, (Option<Site>, char)>);

pub(super) struct Tracker {
    map: Rc<Map>,
    site: Option<Site>,
    calls: Vec<Option<Site>>,
}

impl Sources {
    pub(super) fn new(request: &Value, output: &Value) -> Sources {
        let source = |(name, source): (&String, &Value)| {
            let text = request["sources"][name]["content"].as_str()?;
            Some((source["id"].as_u64()? as usize, (name.clone(), text.to_owned())))
        };
        Sources(output["sources"].as_object().into_iter().flatten().filter_map(source).collect())
    }

    pub(super) fn map(&self, code: &[u8], source_map: &str) -> Map {
        let entry = |entry: crate::code::MapEntry| {
            let [start, length, source] = entry.range.map(|number| usize::try_from(number).ok());
            let site = Site { source: source.filter(|it| self.0.contains_key(it))?, start: start?, length: length? };
            Some(site)
        };
        let entries = crate::code::source_map(source_map).map(|it| (entry(it), it.jump));
        Map(Opcode::offsets(code).zip(entries).collect())
    }

    pub(super) fn text(&self, site: Site) -> &str {
        &self.0[&site.source].1[site.start..][..site.length]
    }

    /// Whether a site starts at `FILE:LINE`, where the file may go without its folders.
    pub(super) fn is_at(&self, site: Site, place: &str) -> bool {
        let (name, text) = &self.0[&site.source];
        let Some((file, line)) = place.rsplit_once(':') else { return false };
        (name == file || name.rsplit('/').next() == Some(file))
            && line.parse() == Ok(text[..site.start].matches('\n').count() + 1)
    }
}

impl Tracker {
    pub(super) fn new(map: Rc<Map>) -> Tracker {
        Tracker { map, site: None, calls: Vec::new() }
    }

    pub(super) fn site(&self) -> Option<Site> {
        self.site
    }

    /// Runs the instruction at this offset, and gives its site.
    pub(super) fn step(&mut self, offset: usize) -> Option<Site> {
        let (own, jump) = self.map.0.get(&offset).copied().unwrap_or((None, '-'));
        let site = own.or(self.site);
        self.site = site;
        match jump {
            'i' => self.calls.push(site),
            'o' => self.site = self.calls.pop().flatten(),
            _ => {}
        }
        site
    }
}
