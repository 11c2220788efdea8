//! The choice of LLVM's passes, and of what is inlined.

use serde::{Deserialize, Serialize};

use crate::Host;
use crate::runtime::Runtime;

/// The cheap passes that simplify a function. They run again after each larger step.
const SIMPLIFY: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";

/// From this many `runs` on, the default is `speed`. Stylus compresses code and charges much for a
/// call to a routine, so inlining pays there sooner.
const STYLUS_SPEED_RUNS: u64 = 200;
const EWASM_SPEED_RUNS: u64 = 1000;

/// What a module is optimized for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pipeline {
    /// Unrolls no loop, and inlines no arithmetic on wide words.
    Size,
    /// As `Size`, but inlines that arithmetic in the loops that only compute.
    Speed,
    /// LLVM's own pipeline for the fastest code.
    #[serde(rename = "O3")]
    O3,
    /// LLVM's own pipeline for the smallest code.
    #[serde(rename = "Oz")]
    Oz,
}

/// One way to build a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strategy {
    pub pipeline: Pipeline,
    /// Whether LLVM may inline the program's own functions. That can make one too long for Stylus.
    pub inlines_functions: bool,
}

impl Pipeline {
    /// Every pipeline, for tools that compare them.
    pub const ALL: [Pipeline; 4] = [Pipeline::Size, Pipeline::Speed, Pipeline::O3, Pipeline::Oz];

    /// The pipeline for code that is expected to be called `runs` times, if the user names none.
    pub fn default_for(host: Host, runs: u64) -> Pipeline {
        let threshold = match host {
            Host::Stylus => STYLUS_SPEED_RUNS,
            Host::Ewasm => EWASM_SPEED_RUNS,
        };
        if runs < threshold {
            Pipeline::Size
        } else {
            Pipeline::Speed
        }
    }

    /// The first strategy to try.
    pub(crate) fn strategy(self) -> Strategy {
        Strategy {
            pipeline: self,
            inlines_functions: true,
        }
    }

    /// The flags that make `opt` run this pipeline.
    pub(crate) fn optimizer_flags(self, host: Host) -> Vec<String> {
        let mut flags = Vec::new();
        match self {
            Pipeline::O3 => flags.push("-passes=forceattrs,default<O3>".to_owned()),
            Pipeline::Oz => flags.push("-passes=forceattrs,default<Oz>".to_owned()),
            // These two differ only in the code that they are given, which calls hot twins or not.
            Pipeline::Size | Pipeline::Speed => {
                flags.push(format!(
                    "-passes=forceattrs,globaldce,ipsccp,globalopt,function({SIMPLIFY}),\
                     deadargelim,cgscc(function-attrs,inline,function({SIMPLIFY})),ipsccp,\
                     globalopt,function(gvn,dse,adce,{SIMPLIFY}),constmerge,globaldce"
                ));
                for routine in Runtime::new(host).out_of_line_routines() {
                    flags.push(format!("-force-attribute={routine}:noinline"));
                }
            }
        }
        if self != Pipeline::O3 {
            flags.push("-force-attribute=optsize".to_owned());
            flags.push("-force-attribute=minsize".to_owned());
        }
        flags
    }
}

impl Strategy {
    /// The next strategy to try if the module is past a limit of its host.
    pub(crate) fn fallback(self) -> Option<Strategy> {
        if self.pipeline == Pipeline::Speed {
            return Some(Pipeline::Size.strategy());
        }
        self.inlines_functions.then_some(Strategy {
            inlines_functions: false,
            ..self
        })
    }
}
