//! From lowered code to bytecode and the outputs that describe it, for Solidity and Yul alike.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use ferrosol_artifacts::{Json, Numbering, ethdebug, json, yul};
use ferrosol_evm::{Assembly, Bytecode};
use ferrosol_ir::{Counts, FuncId, Module, Object, ObjectId, Program, SymbolId};
use ferrosol_source::{Diagnostic, ErrorCode, ErrorType, Phase, Sources, Span, code};
use oxc_index::{IndexVec, index_vec};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::attempts::{self, Attempt};
use crate::explanation::Subject;
use crate::wasm::Build;
use crate::{Artifact, Artifacts, CodePart, DebugInfo, Selection, Session};

/// Compiled objects, each linked when it is first asked for.
pub(crate) struct Compiled {
    pub program: Program,
    /// Of the functions that are not inlined despite their tags.
    pub warnings: Vec<Diagnostic>,
    /// The program before any pass, if it is to be explained.
    lowered: Option<Program>,
    settings: ferrosol_opt::Settings,
    objects: IndexVec<ObjectId, CompiledObject>,
}

struct CompiledObject {
    assembly: Assembly,
    /// The word-level IR before and after optimization, where an output prints it.
    plain: Module,
    optimized: Module,
    settings: ferrosol_opt::Settings,
    bytecode: OnceLock<Bytecode>,
    wasm: OnceLock<Result<ferrosol_wasm::Built, ferrosol_wasm::Error>>,
    /// The size that objects which embed it reckon with.
    size: usize,
}

/// An object whose code is known from another build.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Built {
    pub bytecode: Bytecode,
    size: usize,
}

/// What the outputs need to know of the sources.
pub(crate) trait Describer: Sync {
    fn sources(&self) -> &Sources<'_>;
    fn numbering(&self) -> &Numbering;
    /// The bytes that end an object.
    fn trailer(&self, object: ObjectId) -> Vec<u8>;
    fn immutable_key(&self, symbol: SymbolId) -> String;
    /// Whether an immutable says where the data of a `code` variable starts.
    fn is_code_offset(&self, _: SymbolId) -> bool {
        false
    }
    /// The runtime code of the contract that has this creation code.
    fn runtime_of(&self, _: ObjectId) -> Option<ObjectId> {
        None
    }
    /// The AST id of the function at `span`.
    fn function_id(&self, span: Span) -> Option<u64>;
    /// Runs `work` with the variables, if the language has any to tell of.
    fn with_symbols(&self, work: &dyn Fn(Option<&ethdebug::Symbols>) -> Json) -> Json {
        work(None)
    }
}

pub(crate) fn compile(
    session: &Session,
    program: Program,
    built: Vec<(ObjectId, Built)>,
    counts: Vec<(ObjectId, Arc<Counts>)>,
) -> Result<Compiled, Diagnostic> {
    let settings = &session.input.settings;
    let options = &session.input.options;
    let optimize = settings.optimizer.is_on();
    let evm_version = session.target.evm_version;
    let optimizer = ferrosol_opt::Settings {
        optimize,
        runs: settings.optimizer.runs,
        evm_version,
        verify: options.verify,
        trial_runs: options.trial_runs,
        passes: ferrosol_opt::PassSelection::without(&settings.optimizer.skipped_passes()),
        ..ferrosol_opt::Settings::default()
    };
    options.progress.expect(program.objects.len());
    let compile = |program, optimizer| compile_with(session, program, optimizer, &built, &counts);
    attempts::despite_verbatim(compile, program, optimizer)
}

fn compile_with(
    session: &Session,
    mut program: Program,
    optimizer: ferrosol_opt::Settings,
    built: &[(ObjectId, Built)],
    counts: &[(ObjectId, Arc<Counts>)],
) -> Result<Compiled, Diagnostic> {
    let options = &session.input.options;
    let monitor = &session.monitor;
    let selected = session.input.settings.output_selection.anywhere();
    let warnings = ferrosol_opt::check_forced_inlining(&program, &optimizer)?;
    let unoptimized = selected.contains(Artifact::Ir).then(|| {
        let mut program = program.clone();
        let settings = ferrosol_opt::Settings {
            optimize: false,
            ..optimizer.clone()
        };
        let shared = ferrosol_opt::prepare(&mut program, &settings, monitor);
        (program, shared, settings)
    });
    let lowered = selected
        .contains(Artifact::Explanation)
        .then(|| program.clone());
    let shared = ferrosol_opt::prepare(&mut program, &optimizer, monitor);
    let attempt = |id: ObjectId, optimizer: &ferrosol_opt::Settings| {
        attempt(session, &program, &shared, id, optimizer)
    };
    let first = |id: ObjectId| {
        (
            id,
            attempts::best(|settings| attempt(id, settings), &optimizer)
                .inspect(|_| options.progress.advance()),
        )
    };
    let mut firsts: Vec<_> = monitor.spread(|| {
        largest_first(&program)
            .into_iter()
            .par_bridge()
            .map(first)
            .collect()
    });
    firsts.sort_unstable_by_key(|first| first.0);
    let mut chosen: IndexVec<ObjectId, Attempt> = firsts
        .into_iter()
        .map(|first| first.1)
        .collect::<Result<_, _>>()
        .map_err(|error| {
            Diagnostic::uncoded(
                Phase::CodeGeneration,
                ErrorType::Compiler,
                error.span,
                error.message,
            )
        })?;
    let mut sizes = index_vec![None; chosen.len()];
    for (id, built) in built.iter() {
        sizes[*id] = Some(built.size);
    }
    monitor.spread(|| attempts::fit_all(&program, &mut chosen, &mut sizes, attempt, &optimizer))?;
    let profiled = |(id, counts)| {
        Some((
            id,
            attempts::profiled(
                |settings| attempt(id, settings),
                &chosen[id],
                counts,
                &program,
            )?,
        ))
    };
    let profiled: Vec<_> = monitor.spread(|| {
        counts
            .par_iter()
            .cloned()
            .filter(|_| optimizer.optimize)
            .filter_map(profiled)
            .collect()
    });
    for (id, attempt) in profiled {
        chosen[id] = attempt;
    }
    let complete = |(
        index,
        Attempt {
            assembly,
            optimized,
            settings,
        },
    )| {
        let plain = unoptimized.as_ref().map(|(program, shared, settings)| {
            ferrosol_opt::finish(program, shared, ObjectId::new(index), settings, monitor)
        });
        let size = sizes.raw[index].expect("no object embeds itself");
        CompiledObject {
            assembly,
            size,
            plain: plain.unwrap_or_default(),
            optimized,
            settings,
            bytecode: OnceLock::new(),
            wasm: OnceLock::new(),
        }
    };
    let mut objects = IndexVec::from_vec(monitor.spread(|| {
        chosen
            .raw
            .into_par_iter()
            .enumerate()
            .map(complete)
            .collect()
    }));
    for (id, built) in built {
        objects[*id].bytecode = built.bytecode.clone().into();
    }
    Ok(Compiled {
        objects,
        program,
        warnings,
        lowered,
        settings: optimizer,
    })
}

pub(crate) fn attempt(
    session: &Session,
    program: &Program,
    shared: &ferrosol_opt::Shared,
    id: ObjectId,
    settings: &ferrosol_opt::Settings,
) -> Result<Attempt, ferrosol_evm::Error> {
    let options = &session.input.options;
    let selected = session.input.settings.output_selection.anywhere();
    let monitor = &session.monitor;
    let object = &program.objects[id];
    let module = ferrosol_opt::finish(program, shared, id, settings, monitor);
    let is_shown = selected.contains(Artifact::Ssa)
        || selected.contains(Artifact::IrOptimized)
        || session.input.settings.target != crate::Machine::Evm;
    let optimized = if is_shown {
        module.clone()
    } else {
        Module::default()
    };
    let mut back_end = ferrosol_evm::Options::new(
        settings.evm_version,
        settings.optimize,
        settings.cost_model(object),
    );
    back_end.is_traced = session.input.language == crate::Language::Solidity;
    back_end.stack_reach = options
        .stack_reach
        .map_or(back_end.stack_reach, usize::from);
    (back_end.verify, back_end.explains) = (options.verify, settings.journal.is_some());
    Ok(Attempt {
        assembly: ferrosol_evm::assemble(module, id, object, &back_end, monitor)?,
        optimized,
        settings: settings.clone(),
    })
}

/// The objects by the instructions that they reach, so that no long one is left to run alone at the end.
fn largest_first(program: &Program) -> Vec<ObjectId> {
    let callees: Vec<Vec<FuncId>> = program
        .functions
        .raw
        .par_iter()
        .map(|function| function.callees().collect())
        .collect();
    let instructions = |object: &Object| {
        let mut reached = FxHashSet::default();
        let mut pending = vec![object.entry];
        let mut count = 0;
        while let Some(id) = pending.pop() {
            count += program.functions[id].insts.len();
            pending.extend(
                callees[id.index()]
                    .iter()
                    .filter(|&&callee| reached.insert(callee)),
            );
        }
        count
    };
    let sizes: Vec<usize> = program.objects.raw.par_iter().map(instructions).collect();
    let mut ids: Vec<ObjectId> = program.objects.indices().collect();
    ids.sort_by_key(|id| Reverse(sizes[id.index()]));
    ids
}

impl Compiled {
    pub(crate) fn built(
        &self,
        session: &Session,
        id: ObjectId,
        describer: &dyn Describer,
    ) -> Built {
        Built {
            bytecode: self.bytecode(session, id, describer).clone(),
            size: self.objects[id].size,
        }
    }

    pub(crate) fn subject<'s>(
        &'s self,
        id: ObjectId,
        bytecode: &'s Bytecode,
    ) -> Option<Subject<'s>> {
        Some(Subject {
            lowered: self.lowered.as_ref()?,
            id,
            settings: [&self.settings, &self.objects[id].settings],
            bytecode,
        })
    }

    /// With the address of each library that the settings give.
    pub(crate) fn bytecode(
        &self,
        session: &Session,
        id: ObjectId,
        describer: &dyn Describer,
    ) -> &Bytecode {
        self.objects[id].bytecode.get_or_init(|| {
            let assembly = &self.objects[id].assembly;
            let trailer = describer.trailer(id);
            for inner in assembly.embedded_objects() {
                self.bytecode(session, inner, describer);
            }
            let link = || {
                assembly.link(
                    |inner| self.bytecode(session, inner, describer),
                    &self.program.blobs,
                    &trailer,
                )
            };
            let mut bytecode = session
                .monitor
                .run("link", &self.program.objects[id].name, link);
            self.link_libraries(session, &mut bytecode);
            bytecode
        })
    }

    pub(crate) fn link_libraries(&self, session: &Session, bytecode: &mut Bytecode) {
        bytecode.link_references.retain(|reference| {
            let address = session
                .input
                .settings
                .library_address(&self.program.symbols[reference.symbol]);
            address
                .inspect(|address| {
                    bytecode.bytes[reference.offset..][..address.0.len()]
                        .copy_from_slice(&address.0)
                })
                .is_none()
        });
    }

    /// Where an object's Wasm module is kept once it is linked.
    pub(crate) fn wasm(
        &self,
        id: ObjectId,
    ) -> &OnceLock<Result<ferrosol_wasm::Built, ferrosol_wasm::Error>> {
        &self.objects[id].wasm
    }

    /// Empty unless an output or the target needs it.
    pub(crate) fn optimized(&self, id: ObjectId) -> &Module {
        &self.objects[id].optimized
    }

    pub(crate) fn settings(&self, id: ObjectId) -> &ferrosol_opt::Settings {
        &self.objects[id].settings
    }

    /// The selected outputs, and what is to be said of the code. `other` gives those that the language has of its own.
    pub(crate) fn describe(
        &self,
        session: &Session,
        selection: Selection,
        (objects, span): ([Option<ObjectId>; 2], Span),
        describer: &dyn Describer,
        other: impl Fn(Artifact, Option<&Build>) -> Option<Result<Json, ferrosol_wasm::Error>>,
    ) -> (Artifacts, Vec<Diagnostic>) {
        let wasm = Build::new(session, self, describer, objects);
        let artifact = |artifact: Artifact| {
            let of_evm = || (wasm.is_none() || !artifact.is_of_the_evm()).then_some(());
            let of_code = || self.artifact(session, artifact, objects, describer).map(Ok);
            let found = wasm
                .as_ref()
                .and_then(|wasm| wasm.artifact(artifact))
                .or_else(|| {
                    of_evm().and_then(|()| other(artifact, wasm.as_ref()).or_else(of_code))
                });
            found.map(|found| found.map(|json| (artifact, json)))
        };
        match (selection.iter().filter_map(artifact).collect(), &wasm) {
            (Ok(artifacts), Some(wasm)) => (Artifacts(artifacts), wasm.warnings(span)),
            (Ok(artifacts), None) => (
                Artifacts(artifacts),
                self.size_warnings(session, objects, span, describer),
            ),
            (Err(error), _) => {
                let span = if error.span.is_none() {
                    span
                } else {
                    error.span
                };
                (
                    Artifacts(Vec::new()),
                    vec![Diagnostic::uncoded(
                        Phase::CodeGeneration,
                        ErrorType::CodeGeneration,
                        span,
                        error.message,
                    )],
                )
            }
        }
    }

    /// An output that needs code. `objects` are the creation code and the runtime code, where they exist.
    fn artifact(
        &self,
        session: &Session,
        artifact: Artifact,
        objects: [Option<ObjectId>; 2],
        describer: &dyn Describer,
    ) -> Option<Json> {
        let symbols = &self.program.symbols;
        let listing = ferrosol_artifacts::code::Listing {
            program: &self.program,
            assembly: &|id| &self.objects[id].assembly,
            trailer: &|id| describer.trailer(id),
            sources: describer.sources(),
            numbering: describer.numbering(),
            shows_locations: session.input.settings.debug.includes(DebugInfo::Location),
        };
        let as_yul = |optimized| {
            let modules = Modules {
                compiled: self,
                describer,
                optimized,
            };
            json(
                &objects[0]
                    .map(|root| {
                        yul::text(&self.program, root, &modules, session.target.evm_version)
                    })
                    .unwrap_or_default(),
            )
        };
        let (object, part) = match artifact {
            Artifact::Creation(part) => (objects[0], part),
            Artifact::Runtime(part) => (objects[1], part),
            Artifact::Ssa => {
                let excerpt = objects[0]
                    .map(|root| self.program.excerpt(root, |id| &self.objects[id].optimized));
                return Some(json(
                    &excerpt
                        .as_ref()
                        .map(ferrosol_ir::text::print_program)
                        .unwrap_or_default(),
                ));
            }
            Artifact::Assembly => {
                return Some(json(
                    &objects[0]
                        .map(|root| listing.text(root))
                        .unwrap_or_default(),
                ));
            }
            Artifact::LegacyAssembly => {
                return Some(json(&objects[0].map(|root| listing.json(root))));
            }
            Artifact::Ir | Artifact::IrOptimized => {
                return Some(as_yul(artifact == Artifact::IrOptimized));
            }
            _ => return None,
        };
        let empty = Bytecode::default();
        let bytecode = object.map_or(&empty, |id| self.bytecode(session, id, describer));
        Some(
            session
                .monitor
                .run("code-outputs", artifact.name(), || match part {
                    CodePart::Object => ferrosol_artifacts::code::object(bytecode, symbols),
                    CodePart::Opcodes => ferrosol_artifacts::code::opcodes(&bytecode.bytes),
                    CodePart::SourceMap => {
                        let contract = object.map_or(Span::NONE, |id| {
                            self.program.functions[self.program.objects[id].entry].span
                        });
                        ferrosol_artifacts::code::source_map(
                            bytecode,
                            contract,
                            describer.numbering(),
                        )
                    }
                    CodePart::LinkReferences => {
                        ferrosol_artifacts::code::link_references(bytecode, symbols)
                    }
                    CodePart::ImmutableReferences => {
                        ferrosol_artifacts::code::immutable_references(bytecode, |symbol| {
                            describer.immutable_key(symbol)
                        })
                    }
                    CodePart::FunctionDebugData => {
                        ferrosol_artifacts::code::function_debug_data(bytecode, |span| {
                            describer.function_id(span)
                        })
                    }
                    // Generated code has no source text: it takes the range of what it was generated for.
                    CodePart::GeneratedSources => json(&[(); 0]),
                    CodePart::Ethdebug => object.zip(objects[0]).map_or(json(&()), |(_, root)| {
                        let root = &self.program.objects[root];
                        let environment = if artifact == Artifact::Creation(part) {
                            "create"
                        } else {
                            "call"
                        };
                        let contract = (&*root.name, self.program.functions[root.entry].span);
                        describer.with_symbols(&|symbols| {
                            ethdebug::program(
                                bytecode,
                                contract,
                                environment,
                                describer.numbering(),
                                symbols,
                            )
                        })
                    }),
                }),
        )
    }

    /// Warns of code that a chain would refuse.
    fn size_warnings(
        &self,
        session: &Session,
        objects: [Option<ObjectId>; 2],
        span: Span,
        describer: &dyn Describer,
    ) -> Vec<Diagnostic> {
        let evm_version = session.target.evm_version;
        let is_late = evm_version >= crate::EvmVersion::Amsterdam;
        let limits = [
            (
                objects[1],
                evm_version.code_size_limit(),
                if is_late {
                    code::RUNTIME_CODE_TOO_LARGE_SINCE_AMSTERDAM
                } else {
                    code::RUNTIME_CODE_TOO_LARGE
                },
                "runtime",
                crate::EvmVersion::SpuriousDragon,
            ),
            (
                objects[0],
                2 * evm_version.code_size_limit(),
                code::CREATION_CODE_TOO_LARGE,
                "creation",
                crate::EvmVersion::Shanghai,
            ),
        ];
        let warning = |(object, limit, code, kind, since): (
            Option<ObjectId>,
            usize,
            ErrorCode,
            &str,
            _,
        )| {
            let size = Some(self.bytecode(session, object?, describer).bytes.len())
                .filter(|&size| size > limit && evm_version >= since)?;
            let message = format!(
                "The {kind} code has {size} bytes, and Ethereum accepts {limit}. Lower the optimizer's `runs`, or move code to libraries."
            );
            Some(Diagnostic::new(
                Phase::CodeGeneration,
                ErrorType::Warning,
                code,
                span,
                message,
            ))
        };
        limits.into_iter().filter_map(warning).collect()
    }
}

struct Modules<'m> {
    compiled: &'m Compiled,
    describer: &'m dyn Describer,
    optimized: bool,
}

impl yul::Objects for Modules<'_> {
    fn module(&self, object: ObjectId) -> &Module {
        let object = &self.compiled.objects[object];
        if self.optimized {
            &object.optimized
        } else {
            &object.plain
        }
    }

    fn trailer(&self, object: ObjectId) -> Vec<u8> {
        self.describer.trailer(object)
    }

    fn immutable_key(&self, symbol: SymbolId) -> String {
        self.describer.immutable_key(symbol)
    }
}

/// The outputs that describe the whole compilation.
pub(crate) fn shared_artifacts(
    session: &Session,
    sources: &Sources,
    numbering: &Numbering,
    language: &str,
    program: Option<&ferrosol_sema::hir::Program>,
) -> crate::Artifacts {
    let compilation = || ethdebug::compilation(sources, numbering, language);
    let describe = |artifact| match artifact {
        Artifact::EthdebugCompilation => Some((artifact, json(&compilation()))),
        Artifact::EthdebugResources => {
            let symbols = program.map(|program| ethdebug::Symbols::new(program, numbering));
            Some((
                artifact,
                json(&ethdebug::resources(compilation(), symbols.as_ref())),
            ))
        }
        _ => None,
    };
    crate::Artifacts(
        session
            .input
            .settings
            .output_selection
            .anywhere()
            .iter()
            .filter_map(describe)
            .collect(),
    )
}
