//! The System API: each `ic0` function, where it is legal, what it costs and what it does.

mod legal;
mod syscall;

use std::sync::LazyLock;

use wasmtime::{Caller, Linker};

use self::syscall::{Syscall, dispatch};
use super::engine::ENGINE;
use super::host::Host;
use super::{Call, Closure, Closures};
use crate::encoding::from_candid;
use crate::limits::{self, GIB, SECOND};
use crate::outcall_price::{self, Usage};
use crate::reject::{Reject, reject, require};

/// Instructions for each byte that goes into a message or a log.
const PER_SENT_BYTE: u64 = 50;
const MAX_TRAP_MESSAGE_BYTES: u32 = 16 * 1024;

pub static LINKER: LazyLock<Linker<Host>> = LazyLock::new(|| {
    let mut linker = Linker::new(&ENGINE);
    for define in [blobs, messages, calls, cycles, stable_memory, canister, prices] {
        define(&mut linker).expect("each system call is defined once");
    }
    linker
});

/// Defines system calls, each as `name(parameters) -> result, where legal, instructions => body;`.
macro_rules! syscalls {
    ($linker:ident, $sys:ident: $(
        $name:ident($($param:ident: $ty:ty),*) $(-> $result:ty)?, $legal:ident, $price:expr
            => $body:expr;
    )*) => {$(
        // As a pointer, so that wasmtime's glue is compiled once for each signature.
        let call: fn(Caller<'_, Host>, $($ty),*) -> _ = |caller, $($param),*| {
            #[allow(unused_variables)]
            let body = |$sys: &mut Syscall| $body;
            dispatch$(::<$result>)?(caller, stringify!($name), legal::$legal, $price, body)
        };
        $linker.func_wrap("ic0", stringify!($name), call)?;
    )*};
}

/// The byte strings that a canister reads with a `_size` and a `_copy` call.
fn blobs(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    macro_rules! blobs {
        ($($size:ident $copy:ident, $legal:ident => $blob:expr;)*) => {$({
            const BLOB: fn(&Host) -> Result<&[u8], Reject> = $blob;
            syscalls! { linker, sys:
                $size() -> u32, $legal, 500 => Ok(BLOB(sys.host)?.len() as u32);
                $copy(dst: u32, offset: u32, size: u32), $legal, 500 =>
                    sys.copy((dst, offset, size), BLOB);
            }
        })*};
    }
    blobs! {
        msg_arg_data_size msg_arg_data_copy, with_arg => |host| Ok(&host.input.arg);
        msg_caller_size msg_caller_copy, started => |host| Ok(host.input.caller.as_slice());
        msg_method_name_size msg_method_name_copy, inspecting =>
            |host| Ok(host.input.method.as_bytes());
        msg_reject_msg_size msg_reject_msg_copy, after_reject =>
            |host| Ok(host.input.reject.as_ref().map_or(&[], |reject| reject.message.as_bytes()));
        canister_self_size canister_self_copy, started =>
            |host| Ok(host.surroundings.canister.as_slice());
        subnet_self_size subnet_self_copy, started =>
            |host| Ok(host.surroundings.keys.subnet_id.as_slice());
        root_key_size root_key_copy, replicated => |host| Ok(&host.surroundings.keys.root_key);
        data_certificate_size data_certificate_copy, query_entry => data_certificate;
        // Requests that carry sender information are refused, so no message has any.
        msg_caller_info_data_size msg_caller_info_data_copy, with_caller => |_| Ok(&[]);
        msg_caller_info_signer_size msg_caller_info_signer_copy, with_caller => |_| Ok(&[]);
    }
    Ok(())
}

fn messages(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    syscalls! { linker, sys:
        msg_reject_code() -> u32, after_call, 500 =>
            Ok(sys.host.input.reject.as_ref().map_or(0, |reject| reject.code().into()));
        msg_deadline() -> u64, responding, 500 => Ok(sys.host.input.deadline);
        msg_reply_data_append(src: u32, size: u32), responding, 500 + sent(size) =>
            sys.host.append_reply(sys.heap.get(src, size)?);
        msg_reply(), responding, 500 => sys.host.reply();
        msg_reject(src: u32, size: u32), responding, 500 + sent(size) =>
            sys.host.reject(sys.heap.text(src, size)?);
        accept_message(), inspecting, 500 => {
            let again = std::mem::replace(&mut sys.host.effects.message_accepted, true);
            require!(!again, CanisterContractViolation, "the message was already accepted");
            Ok(())
        };
    }
    Ok(())
}

fn calls(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    syscalls! { linker, sys:
        call_new(
            callee: u32, callee_size: u32, name: u32, name_size: u32,
            reply: u32, reply_env: u32, reject: u32, reject_env: u32
        ), calling, 1_500 + sent(name_size) => {
            check_request(name_size as usize)?;
            sys.host.begin_call(Call {
                callee: sys.heap.principal(callee, callee_size)?,
                method: sys.heap.text(name, name_size)?.to_owned(),
                arg: Vec::new(),
                cycles: 0,
                deadline: 0,
                closures: Closures {
                    reply: Closure { function: reply, env: reply_env },
                    reject: Closure { function: reject, env: reject_env },
                    cleanup: None,
                },
            });
            Ok(())
        };
        call_on_cleanup(function: u32, env: u32), calling, 500 => {
            let cleanup = Closure { function, env };
            let earlier = sys.host.pending_call()?.closures.cleanup.replace(cleanup);
            require!(earlier.is_none(), CanisterContractViolation, "the cleanup is already set");
            Ok(())
        };
        call_data_append(src: u32, size: u32), calling, 500 + sent(size) => {
            let call = sys.host.pending_call()?;
            check_request(call.bytes() + size as usize)?;
            call.arg.extend_from_slice(sys.heap.get(src, size)?);
            Ok(())
        };
        call_with_best_effort_response(seconds: u32), calling, 500 => {
            let wait = (u64::from(seconds) * SECOND).min(limits::BOUNDED_WAIT);
            let deadline = (sys.host.surroundings.time + wait) / SECOND * SECOND;
            let earlier = std::mem::replace(&mut sys.host.pending_call()?.deadline, deadline);
            require!(earlier == 0, CanisterContractViolation, "the timeout is already set");
            Ok(())
        };
        call_cycles_add(amount: u64), sending_cycles, 500 => sys.host.attach_cycles(amount.into());
        call_cycles_add128(high: u64, low: u64), sending_cycles, 500 =>
            sys.host.attach_cycles(wide(high, low));
        call_perform() -> u32, calling, 5_000 => sys.host.perform_call();
    }
    Ok(())
}

fn cycles(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    syscalls! { linker, sys:
        msg_cycles_available() -> u64, receiving_cycles, 500 =>
            narrow(sys.host.input.cycles_available);
        msg_cycles_available128(dst: u32), receiving_cycles, 500 =>
            sys.heap.put_cycles(dst, sys.host.input.cycles_available);
        msg_cycles_refunded() -> u64, callback, 500 => narrow(sys.host.input.cycles_refunded);
        msg_cycles_refunded128(dst: u32), callback, 500 =>
            sys.heap.put_cycles(dst, sys.host.input.cycles_refunded);
        msg_cycles_accept(max: u64) -> u64, receiving_cycles, 500 =>
            narrow(sys.host.accept_cycles(max.into()));
        msg_cycles_accept128(high: u64, low: u64, dst: u32), receiving_cycles, 500 =>
            sys.heap.put_cycles(dst, sys.host.accept_cycles(wide(high, low)));
        cycles_burn128(high: u64, low: u64, dst: u32), replicated, 500 =>
            sys.heap.put_cycles(dst, sys.host.burn_cycles(wide(high, low)));
        canister_cycle_balance() -> u64, started, 500 => narrow(sys.host.effects.balance);
        canister_cycle_balance128(dst: u32), started, 500 =>
            sys.heap.put_cycles(dst, sys.host.effects.balance);
        canister_liquid_cycle_balance128(dst: u32), started, 500 =>
            sys.heap.put_cycles(dst, sys.host.liquid_balance());
    }
    Ok(())
}

fn stable_memory(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    syscalls! { linker, sys:
        stable64_size() -> u64, anywhere, 20 => Ok(sys.host.effects.memory.stable.count);
        stable64_grow(pages: u64) -> u64, anywhere, 100 =>
            Ok(sys.host.grow_stable(pages, limits::STABLE_BYTES)?.unwrap_or(u64::MAX));
        stable64_read(dst: u64, offset: u64, size: u64), anywhere, size.saturating_add(20) =>
            sys.read_stable(dst, offset, size);
        stable64_write(offset: u64, src: u64, size: u64), anywhere, size.saturating_add(20) =>
            sys.write_stable(offset, src, size);
        stable_size() -> u32, anywhere, 20 => sys.stable32_size();
        stable_grow(pages: u32) -> u32, anywhere, 100 => {
            sys.stable32_size()?;
            Ok(sys.host.grow_stable(pages.into(), 4 * GIB)?.map_or(u32::MAX, |old| old as u32))
        };
        stable_read(dst: u32, offset: u32, size: u32), anywhere, 20 + u64::from(size) =>
            sys.stable32_size()
                .and_then(|_| sys.read_stable(dst.into(), offset.into(), size.into()));
        stable_write(offset: u32, src: u32, size: u32), anywhere, 20 + u64::from(size) =>
            sys.stable32_size()
                .and_then(|_| sys.write_stable(offset.into(), src.into(), size.into()));
    }
    Ok(())
}

fn canister(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    syscalls! { linker, sys:
        canister_status() -> u32, started, 500 => Ok(sys.host.surroundings.status);
        canister_version() -> u64, started, 500 => Ok(sys.host.surroundings.version);
        subnet_self_node_count() -> u32, started, 500 => Ok(sys.host.surroundings.prices.nodes);
        time() -> u64, started, 500 => Ok(sys.host.surroundings.time);
        global_timer_set(time: u64) -> u64, scheduling, 500 =>
            Ok(std::mem::replace(&mut sys.host.effects.memory.timer, time));
        in_replicated_execution() -> u32, anywhere, 500 => Ok(sys.host.mode.is_replicated().into());
        is_controller(src: u32, size: u32) -> u32, anywhere, 1_000 + u64::from(size) => {
            let principal = sys.heap.principal(src, size)?;
            Ok(sys.host.surroundings.settings.controllers.contains(&principal).into())
        };
        performance_counter(kind: u32) -> u64, anywhere, 200 => match kind {
            0 => Ok(sys.host.instructions()),
            1 => Ok(sys.host.instructions() + sys.host.input.earlier_instructions),
            _ => Err(reject!(CanisterContractViolation, "there is no performance counter {kind}")),
        };

        data_certificate_present() -> u32, started, 500 =>
            Ok(sys.host.input.certificate.is_some().into());
        certified_data_set(src: u32, size: u32), certifying, 500 + u64::from(size) => {
            let max = limits::CERTIFIED_DATA_BYTES;
            let fits = size as usize <= max;
            require!(fits, CanisterContractViolation, "certified data may hold {max} bytes");
            sys.host.effects.memory.certified_data = sys.heap.get(src, size)?.to_vec();
            Ok(())
        };

        env_var_count() -> u32, started, 500 =>
            Ok(sys.host.surroundings.settings.environment.len() as u32);
        env_var_name_size(index: u32) -> u32, started, 500 =>
            Ok(variable_name(sys.host, index)?.len() as u32);
        env_var_name_copy(index: u32, dst: u32, offset: u32, size: u32), started, 500 =>
            sys.copy((dst, offset, size), |host| variable_name(host, index));
        env_var_name_exists(name: u32, size: u32) -> u32, started, 500 + u64::from(size) =>
            Ok(variable(sys.host, sys.heap.text(name, size)?).is_ok().into());
        env_var_value_size(name: u32, size: u32) -> u32, started, 500 + u64::from(size) =>
            Ok(variable(sys.host, sys.heap.text(name, size)?)?.len() as u32);
        env_var_value_copy(name: u32, name_size: u32, dst: u32, offset: u32, size: u32),
            started, 500 + u64::from(name_size) =>
        {
            let name = sys.heap.text(name, name_size)?.to_owned();
            sys.copy((dst, offset, size), |host| variable(host, &name))
        };

        debug_print(src: u32, size: u32), anywhere, 100 + sent(size) => {
            sys.host.log(sys.heap.get(src, size).unwrap_or(b"(a message outside the heap)"));
            Ok(())
        };
        trap(src: u32, size: u32) -> (), anywhere, 500 + u64::from(size) => {
            let message = sys.heap.get(src, size.min(MAX_TRAP_MESSAGE_BYTES)).unwrap_or_default();
            let message = String::from_utf8_lossy(message);
            let canister = sys.host.surroundings.canister;
            Err(reject!(CanisterCalledTrap, "canister {canister} called `ic0.trap`: {message}"))
        };
    }
    Ok(())
}

fn prices(linker: &mut Linker<Host>) -> wasmtime::Result<()> {
    syscalls! { linker, sys:
        cost_call(name_size: u64, payload_size: u64, dst: u32), anywhere, 500 => {
            let bytes = u128::from(name_size) + u128::from(payload_size);
            sys.heap.put_cycles(dst, sys.host.surroundings.prices.call(bytes))
        };
        cost_create_canister(dst: u32), anywhere, 500 =>
            sys.heap.put_cycles(dst, sys.host.surroundings.prices.new_canister());
        cost_http_request(request: u64, response: u64, dst: u32), anywhere, 500 =>
            sys.heap.put_cycles(dst, outcall_price::in_advance(request, response));
        cost_http_request_v2(src: u32, size: u32, dst: u32), anywhere, 500 + u64::from(size) => {
            let usage = from_candid::<Usage>(sys.heap.get(src, size)?)
                .map_err(|invalid| reject!(CanisterContractViolation, "{}", invalid.message))?;
            let quote = usage.quote().ok_or_else(|| {
                reject!(CanisterContractViolation, "flexible outcalls are not implemented")
            })?;
            sys.heap.put_cycles(dst, quote)
        };
        cost_sign_with_ecdsa(src: u32, size: u32, curve: u32, dst: u32) -> u32, anywhere, 500 =>
            sys.key_cost(src, size, curve <= 1, dst);
        cost_sign_with_schnorr(src: u32, size: u32, scheme: u32, dst: u32) -> u32, anywhere, 500 =>
            sys.key_cost(src, size, scheme <= 1, dst);
        cost_vetkd_derive_key(src: u32, size: u32, curve: u32, dst: u32) -> u32, anywhere, 500 =>
            sys.key_cost(src, size, curve == 0, dst);
    }
    Ok(())
}

fn data_certificate(host: &Host) -> Result<&[u8], Reject> {
    let certificate = host.input.certificate.as_deref().map(Vec::as_slice);
    certificate.ok_or_else(|| reject!(CanisterContractViolation, "no data certificate is present"))
}

fn sent(bytes: u32) -> u64 {
    PER_SENT_BYTE * u64::from(bytes)
}

fn wide(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

fn narrow(cycles: u128) -> Result<u64, Reject> {
    cycles.try_into().map_err(|_| reject!(CanisterTrapped, "{cycles} cycles do not fit 64 bits"))
}

fn check_request(bytes: usize) -> Result<(), Reject> {
    let max = limits::REQUEST_BYTES;
    require!(bytes <= max, CanisterContractViolation, "a call may hold {max} bytes");
    Ok(())
}

fn variable_name(host: &Host, index: u32) -> Result<&[u8], Reject> {
    let name = host.surroundings.settings.environment.keys().nth(index as usize);
    name.map(String::as_bytes).ok_or_else(|| {
        reject!(CanisterContractViolation, "there is no environment variable {index}")
    })
}

fn variable<'a>(host: &'a Host, name: &str) -> Result<&'a [u8], Reject> {
    let value = host.surroundings.settings.environment.get(name);
    value
        .map(String::as_bytes)
        .ok_or_else(|| reject!(CanisterContractViolation, "the environment variable is not set"))
}
