//! Refuses each flag that would have no effect, and says why.
//!
//! Some of solc's flags ask for what ferrosol does not have. Others make no sense in the mode that is chosen. solc
//! refuses most of those and passes over the rest; here none is passed over.

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use ferrosol::{Language, Machine};

use crate::arguments::Arguments;
use crate::outputs;
use crate::request::Request;
use crate::settings::{OwnSettings, SolcSettings};
use crate::sources::Paths;

/// solc's flags for what ferrosol does not have, by reason.
const UNSUPPORTED: [(&str, &[&str]); 8] = [
    (
        "ferrosol compiles only from source text",
        &["import-ast", "import-asm-json"],
    ),
    (
        "ferrosol prints its IR only as text; use `--ir` or `--emit-ssa`",
        &["ir-ast-json", "ir-optimized-ast-json", "yul-cfg-json"],
    ),
    (
        "ferrosol has only the compact syntax tree; use `--ast-compact-json`",
        &["ast-json"],
    ),
    ("ferrosol has no language server", &["lsp"]),
    (
        "ferrosol checks only sources that parse",
        &["error-recovery"],
    ),
    (
        "ferrosol does not write the EVM Object Format",
        &["experimental-eof-version"],
    ),
    ("use `--target ewasm --wasm`", &["ewasm", "ewasm-ir"]),
    (
        "ferrosol has no SMT checker; run solc for this analysis",
        &[
            "model-checker-bmc-loop-iterations",
            "model-checker-contracts",
            "model-checker-div-mod-no-slacks",
            "model-checker-engine",
            "model-checker-ext-calls",
            "model-checker-invariants",
            "model-checker-print-query",
            "model-checker-show-proved-safe",
            "model-checker-show-unproved",
            "model-checker-show-unsupported",
            "model-checker-solvers",
            "model-checker-targets",
            "model-checker-timeout",
        ],
    ),
];

/// These hold beside `--standard-json`, as do [`Paths`] and [`OwnSettings`]. The answer always has codes and no colour.
const WITH_STANDARD_JSON: [&str; 9] = [
    "standard-json",
    "pretty-json",
    "json-indent",
    "error-codes",
    "no-color",
    "verify",
    "jobs",
    "cache-dir",
    "timings",
];

const WITH_LINK: [&str; 4] = ["link", "libraries", "ignore-missing", "no-color"];

/// The settings that mean nothing for Yul or SSA text. The outputs have a table of their own.
const SOLIDITY_ONLY: [&str; 7] = [
    "via-ir",
    "revert-strings",
    "metadata-hash",
    "metadata-literal",
    "no-cbor-metadata",
    "stop-after",
    "profile",
];

const YUL_ONLY: [&str; 2] = ["machine", "yul-dialect"];

/// Hidden flags, which are parsed only to be refused with their reason.
pub(crate) fn unsupported_flags() -> impl Iterator<Item = Arg> {
    let names = UNSUPPORTED.into_iter().flat_map(|(_, names)| names);
    names.map(|&name| {
        Arg::new(name)
            .long(name)
            .num_args(0..=1)
            .action(ArgAction::Append)
            .hide(true)
    })
}

/// The long names of the flags on the command line.
struct Given<'c>(Vec<&'c str>);

impl<'c> Given<'c> {
    fn new(command: &'c Command, matches: &ArgMatches) -> Given<'c> {
        let is_given = |arg: &&Arg| {
            matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        Given(
            command
                .get_arguments()
                .filter(is_given)
                .filter_map(Arg::get_long)
                .collect(),
        )
    }

    fn refuse(&self, is_refused: impl Fn(&str) -> bool, complaint: &str) -> Result<()> {
        match self.0.iter().find(|flag| is_refused(flag)) {
            Some(flag) => bail!("`--{flag}` {complaint}"),
            None => Ok(()),
        }
    }
}

/// Whether a flag is one of those in `Group`.
fn is_in<Group: Args>(flag: &str) -> bool {
    Group::augment_args(Command::new("group"))
        .get_arguments()
        .any(|arg| arg.get_long() == Some(flag))
}

pub(crate) fn check(command: &Command, matches: &ArgMatches, arguments: &Arguments) -> Result<()> {
    if let Some((name, matches)) = matches.subcommand() {
        return check_tool(
            command.find_subcommand(name).expect("clap has matched it"),
            matches,
        );
    }
    // forge asks for the version with all of a project's `extra_args`.
    if arguments.version || arguments.license {
        return Ok(());
    }
    let given = Given::new(command, matches);
    let request = &arguments.request;
    let engine = matches.get_one::<String>("model-checker-engine");
    let is_off = |flag: &str| {
        flag == "model-checker-engine" && engine.is_some_and(|engine| engine == "none")
    };
    for (reason, names) in UNSUPPORTED {
        given.refuse(
            |flag| names.contains(&flag) && !is_off(flag),
            &format!("is not supported: {reason}"),
        )?;
    }
    if arguments.completions.is_some() {
        given.refuse(
            |flag| flag != "completions",
            "has no effect beside `--completions`",
        )
    } else if arguments.export_std.is_some() {
        given.refuse(
            |flag| !matches!(flag, "export-std" | "overwrite"),
            "has no effect beside `--export-std`",
        )
    } else if arguments.link {
        given.refuse(
            |flag| !WITH_LINK.contains(&flag),
            "has no effect beside `--link`",
        )
    } else if request.standard_json {
        given.refuse(
            is_in::<SolcSettings>,
            "cannot stand beside `--standard-json`; put it in the request's `settings`",
        )?;
        given.refuse(
            |flag| !WITH_STANDARD_JSON.contains(&flag) && !is_in::<Paths>(flag) && !is_in::<OwnSettings>(flag),
            "cannot stand beside `--standard-json`, where the request alone says what is compiled and printed",
        )
    } else {
        check_compilation(&given, request)
    }
}

fn check_compilation(given: &Given, request: &Request) -> Result<()> {
    if request.language() == Language::Solidity {
        given.refuse(|flag| YUL_ONLY.contains(&flag), "needs `--strict-assembly`")?;
    } else {
        let is_for_solidity = |flag: &str| {
            SOLIDITY_ONLY.contains(&flag)
                || outputs::flag_named(flag).is_some_and(|output| !output.suits_objects())
        };
        given.refuse(is_for_solidity, "is only for Solidity input")?;
    }
    if request
        .own_settings
        .target
        .is_some_and(|target| target != Machine::Evm)
    {
        let is_for_evm =
            |flag: &str| outputs::flag_named(flag).is_some_and(|output| !output.suits_wasm());
        given.refuse(
            is_for_evm,
            "describes code for the EVM, and the target is Wasm",
        )?;
    }
    if request.solc_settings.stop_after.is_some() {
        let needs_analysis =
            |flag: &str| flag != "ast-compact-json" && outputs::flag_named(flag).is_some();
        given.refuse(
            needs_analysis,
            "cannot stand beside `--stop-after`, which leaves only the syntax tree",
        )?;
    }
    Ok(())
}

fn check_tool(tool: &Command, matches: &ArgMatches) -> Result<()> {
    let given = Given::new(tool, matches);
    let request = Request::from_arg_matches(matches)?;
    given.refuse(
        |flag| matches!(flag, "timings" | "stop-after"),
        "has no effect in a tool",
    )?;
    if given.0.contains(&"bytecode") {
        let is_for_sources =
            |flag: &str| is_in::<Request>(flag) || matches!(flag, "contract" | "no-optimize");
        given.refuse(
            |flag| flag != "evm-version" && is_for_sources(flag),
            "has no effect beside `--bytecode`",
        )
    } else if request.is_json() {
        let is_setting = |flag: &str| flag == "no-optimize" || is_in::<SolcSettings>(flag);
        given.refuse(
            is_setting,
            "cannot stand beside a request in JSON; put it in the request's `settings`",
        )?;
        given.refuse(
            |flag| matches!(flag, "strict-assembly" | "ssa"),
            "cannot stand beside a request in JSON",
        )
    } else {
        Ok(())
    }
}
