//! Follows the source map through a running frame.
//!
//! An instruction without a range belongs to the site of the one before it, or after a return to that of the call.

use std::rc::Rc;

use ferrosol_target::{Opcode, Spaces};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site {
    source: usize,
    start: usize,
    length: usize,
}

pub(super) struct Sources {
    /// The name and the text of each source, by its number.
    files: FxHashMap<usize, (String, String)>,
    /// The ranges of the declarations at the top of each file, as the AST writes them.
    declarations: FxHashSet<String>,
}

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
            Some((
                source["id"].as_u64()? as usize,
                (name.clone(), text.to_owned()),
            ))
        };
        let all = || output["sources"].as_object().into_iter().flatten();
        let nodes = all()
            .filter_map(|(_, source)| source["ast"]["nodes"].as_array())
            .flatten();
        Sources {
            files: all().filter_map(source).collect(),
            declarations: nodes
                .filter_map(|node| Some(node["src"].as_str()?.to_owned()))
                .collect(),
        }
    }

    pub(super) fn map(&self, code: &[u8], source_map: &str) -> Map {
        let entries = Opcode::offsets(code).zip(crate::code::source_map(source_map));
        Map(entries
            .map(|(offset, entry)| (offset, (self.site(code[offset], entry.range), entry.jump)))
            .collect())
    }

    fn site(&self, opcode: u8, range: [i64; 3]) -> Option<Site> {
        let [Ok(start), Ok(length), Ok(source)] = range.map(usize::try_from) else {
            return None;
        };
        // For Hardhat's sake, a shared call and the test for its target's code have the range of the whole contract.
        let may_be_widened = Opcode::from_byte(opcode).is_some_and(|opcode| {
            opcode == Opcode::IsZero || opcode.effects().writes.contains(Spaces::RETURN_DATA)
        });
        let is_shared = may_be_widened
            && self
                .declarations
                .contains(&format!("{start}:{length}:{source}"));
        (self.files.contains_key(&source) && !is_shared).then_some(Site {
            source,
            start,
            length,
        })
    }

    pub(super) fn text(&self, site: Site) -> &str {
        &self.files[&site.source].1[site.start..][..site.length]
    }

    /// Whether a site starts at `FILE:LINE`, where the file may go without its folders.
    pub(super) fn is_at(&self, site: Site, place: &str) -> bool {
        let (name, text) = &self.files[&site.source];
        let Some((file, line)) = place.rsplit_once(':') else {
            return false;
        };
        (name == file || name.rsplit('/').next() == Some(file))
            && line.parse() == Ok(text[..site.start].matches('\n').count() + 1)
    }
}

impl Tracker {
    pub(super) fn new(map: Rc<Map>) -> Tracker {
        Tracker {
            map,
            site: None,
            calls: Vec::new(),
        }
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
