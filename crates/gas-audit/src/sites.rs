//! Follows the source map through a running frame, to find the site of each instruction.
//!
//! An instruction's site is its own range of source. An instruction without one belongs to the site
//! of the instruction before it, or after a return to the site of the call.

use std::rc::Rc;

use ferrosol_compare::source_map::{self, MappedInstruction, SourceRange};
use ferrosol_target::{Opcode, Spaces};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

/// The sources of a compilation.
pub(crate) struct SourceTexts {
    /// The sources, by id.
    files: FxHashMap<usize, SourceText>,
    /// The ranges of the declarations at the top of each file, as the AST writes them.
    declarations: FxHashSet<String>,
}

struct SourceText {
    name: String,
    text: String,
}

/// The instructions of one piece of code, by offset.
pub(crate) type SiteMap = FxHashMap<usize, MappedInstruction>;

impl SourceTexts {
    pub(crate) fn new(request: &Value, output: &Value) -> SourceTexts {
        let mut files = FxHashMap::default();
        let mut declarations = FxHashSet::default();
        for (name, source) in output["sources"].as_object().into_iter().flatten() {
            if let Some(text) = request["sources"][name]["content"].as_str()
                && let Some(id) = source["id"].as_u64()
            {
                files.insert(
                    id as usize,
                    SourceText {
                        name: name.clone(),
                        text: text.to_owned(),
                    },
                );
            }
            for node in source["ast"]["nodes"].as_array().into_iter().flatten() {
                declarations.extend(node["src"].as_str().map(str::to_owned));
            }
        }
        SourceTexts {
            files,
            declarations,
        }
    }

    /// Reads a source map, and drops the ranges that are no site.
    pub(crate) fn site_map(&self, code: &[u8], source_map: &str) -> SiteMap {
        let mut sites = SiteMap::default();
        for mut instruction in source_map::read(code, source_map) {
            let opcode = Opcode::from_byte(code[instruction.offset]);
            instruction.range = instruction
                .range
                .filter(|&range| self.is_site(opcode, range));
            sites.insert(instruction.offset, instruction);
        }
        sites
    }

    fn is_site(&self, opcode: Option<Opcode>, range: SourceRange) -> bool {
        // For Hardhat's sake, a shared call and the test for its target's code have the range of
        // the whole contract. That range says nothing of where the call is made.
        let may_be_widened = opcode.is_some_and(|opcode| {
            opcode == Opcode::IsZero || opcode.effects().writes.contains(Spaces::RETURN_DATA)
        });
        let SourceRange {
            source,
            start,
            length,
        } = range;
        let is_widened = may_be_widened
            && self
                .declarations
                .contains(&format!("{start}:{length}:{source}"));
        self.files.contains_key(&source) && !is_widened
    }

    pub(crate) fn text(&self, site: SourceRange) -> &str {
        &self.files[&site.source].text[site.start..][..site.length]
    }

    /// Whether a site starts at `FILE:LINE`, where the file may be named without its folders.
    pub(crate) fn starts_at(&self, site: SourceRange, place: &str) -> bool {
        let SourceText { name, text } = &self.files[&site.source];
        let Some((file, line)) = place.rsplit_once(':') else {
            return false;
        };
        let is_in_file = name == file || name.rsplit('/').next() == Some(file);
        is_in_file && line.parse() == Ok(text[..site.start].matches('\n').count() + 1)
    }
}

/// The current site of one frame.
pub(crate) struct SiteTracker {
    map: Rc<SiteMap>,
    site: Option<SourceRange>,
    /// The site of each internal call that has not returned yet.
    call_sites: Vec<Option<SourceRange>>,
}

impl SiteTracker {
    pub(crate) fn new(map: Rc<SiteMap>) -> SiteTracker {
        SiteTracker {
            map,
            site: None,
            call_sites: Vec::new(),
        }
    }

    pub(crate) fn site(&self) -> Option<SourceRange> {
        self.site
    }

    /// Moves past the instruction at this offset, and returns its site.
    pub(crate) fn step(&mut self, offset: usize) -> Option<SourceRange> {
        let Some(instruction) = self.map.get(&offset) else {
            return self.site;
        };
        let site = instruction.range.or(self.site);
        self.site = site;
        match instruction.jump {
            'i' => self.call_sites.push(site),
            'o' => self.site = self.call_sites.pop().flatten(),
            _ => {}
        }
        site
    }
}
