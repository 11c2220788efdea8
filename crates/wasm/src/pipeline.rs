//! The choices of LLVM's passes, and of what is inlined.

use serde::{Deserialize, Serialize};

use crate::Host;
use crate::runtime::Runtime;

const CLEAN: &str = "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pipeline {
    /// Unrolls nothing, and inlines no wide arithmetic.
    Size,
    /// Also inlines wide arithmetic in the loops that only compute.
    Speed,
    /// LLVM's own.
    #[serde(rename = "O3")]
    O3,
    #[serde(rename = "Oz")]
    Oz,
}

/// One way to build a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Strategy {
    pub pipeline: Pipeline,
    /// Whether LLVM may inline the program's own functions, which can make one of them too long for Stylus.
    pub inlines_functions: bool,
}

impl Pipeline {
    pub const ALL: [Pipeline; 4] = [Pipeline::Size, Pipeline::Speed, Pipeline::O3, Pipeline::Oz];

    /// Stylus compresses code and charges much for a call to a routine, so `speed` pays there after fewer runs.
    pub fn default_for(host: Host, runs: u64) -> Pipeline {
        let threshold = if host == Host::Stylus { 200 } else { 1000 };
        if runs < threshold {
            Pipeline::Size
        } else {
            Pipeline::Speed
        }
    }

    /// The first one to try.
    pub(crate) fn strategy(self) -> Strategy {
        Strategy {
            pipeline: self,
            inlines_functions: true,
        }
    }

    pub(crate) fn optimizer_flags(self, host: Host) -> Vec<String> {
        let mut arguments = Vec::new();
        if let Pipeline::O3 | Pipeline::Oz = self {
            arguments.push(format!("-passes=forceattrs,default<{self:?}>"));
        } else {
            arguments.push(format!(
                "-passes=forceattrs,globaldce,ipsccp,globalopt,function({CLEAN}),deadargelim,\
                 cgscc(function-attrs,inline,function({CLEAN})),ipsccp,globalopt,function(gvn,dse,adce,{CLEAN}),\
                 constmerge,globaldce"
            ));
            arguments.extend(
                Runtime::new(host)
                    .out_of_line()
                    .map(|name| format!("-force-attribute={name}:noinline")),
            );
        }
        if self != Pipeline::O3 {
            arguments.extend(
                ["-force-attribute=optsize", "-force-attribute=minsize"].map(str::to_owned),
            );
        }
        arguments
    }
}

impl Strategy {
    /// The next one to try if the module passes a limit.
    pub(crate) fn fallback(self) -> Option<Strategy> {
        match self {
            Strategy {
                pipeline: Pipeline::Speed,
                ..
            } => Some(Pipeline::Size.strategy()),
            Strategy {
                inlines_functions: true,
                ..
            } => Some(Strategy {
                inlines_functions: false,
                ..self
            }),
            _ => None,
        }
    }
}
