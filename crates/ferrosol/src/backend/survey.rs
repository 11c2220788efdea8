//! What can be told of each object before any pass has run, which decides how much work it gets.

use ferrosol_ir::tuning::search::MAX_DEPLOYABLE_LOWERED_INSTS;
use ferrosol_ir::{FuncId, Function, Object, ObjectId, Program, U256};
use ferrosol_target::{keccak256, word};
use oxc_index::IndexVec;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// The result of the survey for one object.
#[derive(Clone, Copy)]
pub(crate) struct ObjectSurvey {
    /// The number of instructions that the object reaches.
    pub inst_count: usize,
    /// Whether it names the address at which test frameworks take cheatcodes. No chain has those.
    uses_cheatcodes: bool,
}

impl ObjectSurvey {
    /// Whether the object is a test or a script, or is far too large for a chain.
    pub(crate) fn is_off_chain(self) -> bool {
        self.uses_cheatcodes || self.inst_count > MAX_DEPLOYABLE_LOWERED_INSTS
    }
}

/// Surveys all objects of a lowered program.
pub(crate) fn survey(program: &Program) -> IndexVec<ObjectId, ObjectSurvey> {
    // Sources write the address as a number, or cut it from this hash.
    let hash = U256::from_be_bytes(keccak256("hevm cheat code"));
    let address = hash & word::low_mask(160);
    let describe = |function: &Function| -> (Vec<FuncId>, bool) {
        let uses_cheatcodes = function.has_constant(hash) || function.has_constant(address);
        (function.callees().collect(), uses_cheatcodes)
    };
    let functions: Vec<_> = program.functions.raw.par_iter().map(describe).collect();

    let survey_object = |object: &Object| {
        let mut survey = ObjectSurvey {
            inst_count: 0,
            uses_cheatcodes: false,
        };
        let mut reached = FxHashSet::default();
        let mut pending = vec![object.entry];
        while let Some(id) = pending.pop() {
            let (callees, uses_cheatcodes) = &functions[id.index()];
            survey.inst_count += program.functions[id].insts.len();
            survey.uses_cheatcodes |= uses_cheatcodes;
            for &callee in callees {
                if reached.insert(callee) {
                    pending.push(callee);
                }
            }
        }
        survey
    };
    IndexVec::from_vec(program.objects.raw.par_iter().map(survey_object).collect())
}
