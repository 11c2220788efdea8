//! Operations in LLVM's text form: on `i64` where that gives the same, and otherwise by a routine.
//!
//! A routine's own first line says how it takes each operand and gives its result.

use ferrosol_ir::{Data, InstData, Op, Opcode, U256, Value};

use crate::Error;
use crate::function::{Held, Writer};
use crate::slots::Pool;

impl Writer<'_> {
    pub(crate) fn operation(&mut self, inst: &InstData, narrow_operands: u8) -> Result<(), Error> {
        let unit = self.shared.unit;
        let span = Some(inst.origin.span)
            .filter(|it| !it.is_none())
            .unwrap_or(self.function.span);
        let refuse = |message: String| Err(Error { span, message });
        let word = match inst.op {
            Op::Evm(opcode) => {
                let mut fits: Vec<bool> = inst
                    .args
                    .iter()
                    .enumerate()
                    .map(|(bit, &arg)| narrow_operands >> bit & 1 == 1 || self.is_held_narrow(arg))
                    .collect();
                let mut args = inst.args.clone();
                let is_greater = matches!(opcode, Opcode::Gt | Opcode::SGt);
                let opcode = opcode
                    .commuted()
                    .filter(|_| is_greater)
                    .inspect(|_| {
                        args.reverse();
                        fits.reverse();
                    })
                    .unwrap_or(opcode);
                let result = inst.results.iter().next();
                if let Some((result, narrow)) = result
                    .and_then(|result| Some((result, self.natively(opcode, &args, &fits, result)?)))
                {
                    self.hold(result, Held::Narrow(narrow));
                } else if self.by_routine(opcode, &args, &fits, result).is_none() {
                    let name = opcode.name();
                    let host = unit.host;
                    return refuse(format!(
                        "{host:?} has nothing like `{name}`, which this code needs."
                    ));
                }
                return Ok(());
            }
            Op::HeapStart(offset) => U256::from(unit.heap_base) + U256::from(offset),
            Op::DataOffset(data) if data == Data::Object(unit.id) => {
                return refuse("A Wasm module cannot read its own code.".to_owned());
            }
            Op::DataOffset(data) => U256::from(self.shared.place_of(data)[0]),
            Op::DataSize(data) => U256::from(self.shared.place_of(data)[1]),
            Op::LinkSymbol(symbol) => match (unit.library)(symbol) {
                Ok(address) => {
                    let constant = self.constant(address);
                    self.hold_written(inst.result(), Pool::Memory, |writer, slot| {
                        writer.copy(slot, constant)
                    });
                    return Ok(());
                }
                Err(name) => return Err(Error::unlinked(span, &name)),
            },
            Op::LoadImmutable(symbol) => {
                let index = unit
                    .immutables
                    .symbols
                    .get_index_of(&symbol)
                    .expect("every load is listed");
                self.hold_written(inst.result(), Pool::Memory, |writer, slot| {
                    let arguments = format_args!("ptr {slot}, i32 {index}");
                    writer.line(writer.invocation(
                        "void",
                        "load_immutable",
                        Pool::Memory,
                        arguments,
                    ));
                });
                return Ok(());
            }
            Op::DebugValue(_) if self.is_narrow(inst.result()) => {
                let low = self.low(inst.args[0]);
                self.hold(inst.result(), Held::Narrow(low));
                return Ok(());
            }
            Op::DebugValue(_) => {
                self.hold_written(inst.result(), self.pool_for("copy"), |writer, slot| {
                    writer.put(slot, inst.args[0])
                });
                return Ok(());
            }
            Op::Mark | Op::DebugEnd(_) => return Ok(()),
            Op::Verbatim(_) => {
                return refuse(
                    "`verbatim` is code for the EVM, and has no meaning in Wasm.".to_owned(),
                );
            }
            op => unreachable!("{op:?} has been replaced"),
        };
        self.hold(inst.result(), Held::Narrow(word.to_string()));
        Ok(())
    }

    /// The result, if LLVM's instructions on `i64` give it.
    fn natively(
        &mut self,
        opcode: Opcode,
        args: &[Value],
        fits: &[bool],
        result: Value,
    ) -> Option<String> {
        use Opcode::*;
        let all_fit = fits.iter().all(|&fits| fits);
        let is_narrow = self.is_narrow(result);
        let shift = args
            .first()
            .and_then(|&arg| self.function.as_constant(arg))
            .map(|word| word.saturating_to::<u64>());
        let binary = |writer: &mut Self, name: &str| {
            let [a, b] = [args[0], args[1]].map(|arg| writer.low(arg));
            writer.compute(format_args!("{name} i64 {a}, {b}"))
        };
        let flag = |writer: &mut Self, holds: String| {
            writer.compute(format_args!("zext i1 {holds} to i64"))
        };
        Some(match (opcode, shift) {
            // The low bits of these depend on the low bits of their operands alone.
            (Add | Sub | Mul | And | Or | Xor, _) if is_narrow => binary(self, opcode.name()),
            (Shl, Some(shift @ ..64)) if is_narrow => {
                let low = self.low(args[1]);
                self.compute(format_args!("shl i64 {low}, {shift}"))
            }
            (Shr | Sar, Some(shift @ ..64)) if fits[1] => {
                let low = self.low(args[1]);
                self.compute(format_args!("lshr i64 {low}, {shift}"))
            }
            (Shr, Some(64..)) if fits[1] => "0".to_owned(),
            // The bits lie within one load from the word's last limb or below.
            (Shr, Some(shift @ ..256)) if is_narrow && (shift >= 192 || shift % 8 == 0) => {
                let address = self.address_of(args[1], Pool::Promoted);
                let offset = (shift / 8).min(24);
                let place = self.compute(format_args!(
                    "getelementptr inbounds i8, ptr {address}, i32 {offset}"
                ));
                let limb = self.compute(format_args!("load i64, ptr {place}, align 1"));
                self.compute(format_args!("lshr i64 {limb}, {}", shift - 8 * offset))
            }
            (Lt | SLt | Eq, _) if all_fit => {
                let holds = binary(self, if opcode == Eq { "icmp eq" } else { "icmp ult" });
                flag(self, holds)
            }
            (IsZero, _) if all_fit => {
                let low = self.low(args[0]);
                let holds = self.compute(format_args!("icmp eq i64 {low}, 0"));
                flag(self, holds)
            }
            (Div | SDiv | Mod | SMod, _) if all_fit => {
                let [a, b] = [args[0], args[1]].map(|arg| self.low(arg));
                let is_zero = self.compute(format_args!("icmp eq i64 {b}, 0"));
                let divisor = self.compute(format_args!("select i1 {is_zero}, i64 1, i64 {b}"));
                let name = if matches!(opcode, Div | SDiv) {
                    "udiv"
                } else {
                    "urem"
                };
                let exact = self.compute(format_args!("{name} i64 {a}, {divisor}"));
                self.compute(format_args!("select i1 {is_zero}, i64 0, i64 {exact}"))
            }
            _ => return None,
        })
    }

    /// `None` if the host has no such routine.
    fn by_routine(
        &mut self,
        opcode: Opcode,
        args: &[Value],
        fits: &[bool],
        result: Option<Value>,
    ) -> Option<()> {
        let is_log = opcode.name().starts_with("log");
        let name = match opcode {
            Opcode::MStore if fits[1] => "store_narrow".to_owned(),
            _ if is_log => "log".to_owned(),
            _ => format!("evm.{}", opcode.name()),
        };
        let (start, parameters) = self.shared.runtime.header(&name)?.split_once('(')?;
        let returns = start.contains("i64");
        let types = parameters.split(", ").filter(|it| !it.starts_with("i32"));
        let types = types.skip(usize::from(result.is_some() && !returns));
        // A shift by an unknown amount is long, and LLVM does it in memory.
        let is_shift = matches!(
            opcode,
            Opcode::Shl | Opcode::Shr | Opcode::Sar | Opcode::SignExtend
        );
        let pool = if is_shift && self.function.as_constant(args[0]).is_none() {
            Pool::Memory
        } else {
            self.pool_for(&name)
        };
        let mut arguments = Vec::new();
        for (index, ty) in types.take(args.len()).enumerate() {
            arguments.push(match ty.starts_with("ptr") {
                true => format!("ptr {}", self.address_of(args[index], pool)),
                false => format!(
                    "i64 {}",
                    self.saturated(
                        args[index],
                        fits[index] || (opcode, index) == (Opcode::MStore8, 1)
                    )
                ),
            });
        }
        if is_log {
            arguments.insert(2, format!("i32 {}", args.len() - 2));
            arguments.resize(7, "ptr null".to_owned());
        }
        match result {
            Some(result) if returns => {
                let narrow =
                    self.compute(self.invocation("i64", &name, pool, arguments.join(", ")));
                self.hold(result, Held::Narrow(narrow));
            }
            Some(result) => self.hold_written(result, pool, |writer, slot| {
                arguments.insert(0, format!("ptr {slot}"));
                writer.line(writer.invocation("void", &name, pool, arguments.join(", ")));
            }),
            None => self.line(self.invocation("void", &name, pool, arguments.join(", "))),
        }
        Some(())
    }
}
