//! The management canister, `aaaaa-aa`.
//!
//! A new method is one line in [`command`] and one arm in [`Replica::perform`]. One that answers
//! in a later round keeps the caller's [`Origin`], as `stop_canister` does.

mod chunks;
mod command;
mod install;
mod lifecycle;
mod rates;
mod report;
mod snapshots;
mod transfers;
mod vetkd;

use candid::Principal;
use ic_management_canister_types::{
    CanisterIdRecord, ChangeDetails, ChangeOrigin, FetchCanisterLogsResult, FromCanisterRecord,
    FromUserRecord,
};
use serde_bytes::ByteBuf;

use self::command::{Access, Command};
pub use self::rates::Debits;
use super::message::{Origin, Request};
use super::{MANAGEMENT, Replica, UserCall};
use crate::encoding::to_candid;
use crate::reject::{Reject, Response, reject, require};
use crate::settings::at_most;

impl UserCall {
    /// The canister that the call concerns, which must be its effective canister id.
    pub fn subject(&self) -> Option<Principal> {
        match self.canister {
            MANAGEMENT => Command::parse(&self.method, &self.arg).ok()?.subject(),
            canister => Some(canister),
        }
    }
}

impl Origin {
    fn for_history(self) -> ChangeOrigin {
        match self {
            Self::User { sender, .. } => ChangeOrigin::FromUser(FromUserRecord { user_id: sender }),
            Self::Canister { sender, version, .. } => {
                ChangeOrigin::FromCanister(FromCanisterRecord {
                    canister_id: sender,
                    canister_version: Some(version),
                })
            }
        }
    }
}

impl Replica {
    /// Decides whether a user's call may be queued, and which canister pays for it.
    pub(super) fn admit_to_management(&self, call: &UserCall) -> Result<Option<Principal>, Reject> {
        let command = Command::parse(&call.method, &call.arg)?;
        self.authorize(&command, call.sender, false)?;
        Ok(match command {
            Command::Logs(_) => return Err(query_only()),
            // These must reach a frozen canister, since they are how it thaws.
            Command::TopUp(_) | Command::UpdateSettings(_) => None,
            _ => command.subject(),
        })
    }

    pub(super) fn query_management(&self, call: &UserCall) -> Response {
        let command = Command::parse(&call.method, &call.arg)?;
        self.authorize(&command, call.sender, false)?;
        match command {
            Command::Status(args) => {
                Ok(to_candid(self.canister(args.canister_id)?.report_status()))
            }
            Command::Logs(args) => Ok(to_candid(FetchCanisterLogsResult {
                canister_log_records: self.canister(args.canister_id)?.logs.select(args.filter),
            })),
            _ => Err(reject!(CanisterMethodNotFound, "`{}` is not a query", call.method)),
        }
    }

    pub(super) fn manage(&mut self, request: Request) {
        let Request { origin, method, arg, mut cycles, .. } = request;
        let performed = Command::parse(&method, &arg).and_then(|command| {
            self.authorize(&command, origin.sender(), matches!(origin, Origin::Canister { .. }))?;
            if let (Origin::Canister { version, .. }, Some(claimed)) =
                (origin, command.claimed_version())
            {
                require!(
                    claimed == version,
                    CanisterContractViolation,
                    "the sender's version is {version}"
                );
            }
            self.within_rates(command, |this, command| this.perform(command, origin, &mut cycles))
        });
        if let Some(response) = performed.transpose() {
            self.respond(origin, response, cycles);
        }
    }

    fn authorize(
        &self,
        command: &Command,
        sender: Principal,
        is_canister: bool,
    ) -> Result<(), Reject> {
        let access = command.access();
        let is_open = is_canister || !matches!(access, Access::Canisters);
        require!(is_open, CanisterRejectedMessage, "only canisters can call this method");
        let Some(id) = command.subject() else { return Ok(()) };
        let settings = &self.canister(id)?.settings;
        let controls = settings.controllers.contains(&sender);
        let allowed = match access {
            Access::Anyone | Access::Canisters => true,
            Access::Controllers => controls,
            Access::ControllersAndItself => controls || sender == id,
            Access::StatusViewers => settings.shows_status_to(&sender) || sender == id,
            Access::SnapshotViewers => settings.shows_snapshots_to(&sender),
            Access::LogViewers => settings.shows_logs_to(&sender),
        };
        require!(allowed, CanisterInvalidController, "{sender} does not control canister {id}");
        Ok(())
    }

    /// Takes from `cycles` what the command keeps. `None` means that it will respond later.
    fn perform(
        &mut self,
        command: Command,
        origin: Origin,
        cycles: &mut u128,
    ) -> Result<Option<ByteBuf>, Reject> {
        let reply = match command {
            Command::Create(args) => {
                let canister_id = self.create_paid(origin, args.settings, *cycles)?;
                *cycles = 0;
                to_candid(CanisterIdRecord { canister_id })
            }
            Command::CreateFree(args) => {
                to_candid(CanisterIdRecord { canister_id: self.create_free(origin, args)? })
            }
            Command::TopUp(args) => {
                let amount = at_most("amount", args.amount, u128::MAX)?;
                self.canister_mut(args.canister_id)?.deposit(amount);
                nothing()
            }
            Command::Deposit(args) => {
                self.canister_mut(args.canister_id)?.deposit(std::mem::take(cycles));
                nothing()
            }
            Command::UpdateSettings(args) => self.update_settings(origin, args).map(done)?,
            Command::Start(args) => self.start(args.canister_id).map(done)?,
            Command::Stop(args) => {
                return self.stop(args.canister_id, origin, *cycles).map(|()| None);
            }
            Command::Delete(args) => self.delete(args.canister_id, origin).map(done)?,
            Command::Install(args) => self.install(origin, args).map(done)?,
            Command::InstallChunks(args) => self.install_chunks(origin, args).map(done)?,
            Command::Uninstall(args) => self.uninstall_for(origin, args.canister_id).map(done)?,
            Command::UploadChunk(args) => to_candid(self.upload_chunk(args)?),
            Command::StoredChunks(args) => {
                to_candid(self.canister(args.canister_id)?.report_chunks())
            }
            Command::ClearChunks(args) => self.clear_chunks(args.canister_id).map(done)?,
            Command::TakeSnapshot(args) => to_candid(self.take_snapshot(origin, args)?),
            Command::LoadSnapshot(args) => self.load_snapshot(origin, args).map(done)?,
            Command::ListSnapshots(args) => to_candid(self.list_snapshots(args.canister_id)?),
            Command::DeleteSnapshot(args) => self.delete_snapshot(args).map(done)?,
            Command::DescribeSnapshot(args) => to_candid(self.describe_snapshot(args)?),
            Command::ReadSnapshot(args) => to_candid(self.read_snapshot(args)?),
            Command::DeclareSnapshot(args) => to_candid(self.declare_snapshot(args)?),
            Command::WriteSnapshot(args) => self.write_snapshot(args).map(done)?,
            Command::Status(args) => to_candid(self.canister(args.canister_id)?.report_status()),
            Command::Info(args) => {
                to_candid(self.canister(args.canister_id)?.report_info(args.num_requested_changes))
            }
            Command::Metadata(args) => to_candid(
                self.canister(args.canister_id)?.report_metadata(&args.name, origin.sender())?,
            ),
            Command::Logs(_) => return Err(query_only()),
            Command::RawRand => to_candid(ByteBuf::from(self.entropy())),
            Command::Outcall(args) => {
                return self.begin_outcall(origin, args, cycles).map(|()| None);
            }
            Command::VetKdPublicKey(args) => {
                to_candid(self.vetkd_public_key(origin.sender(), args)?)
            }
            Command::VetKdDeriveKey(args) => {
                to_candid(self.vetkd_derive_key(origin.sender(), args, cycles)?)
            }
        };
        Ok(Some(reply))
    }

    fn record(
        &mut self,
        id: Principal,
        origin: Origin,
        details: ChangeDetails,
    ) -> Result<(), Reject> {
        let time = self.state.time;
        let canister = self.canister_mut(id)?;
        canister.changes.push(time, canister.version, origin.for_history(), details);
        Ok(())
    }
}

/// The Candid encoding of no values.
fn nothing() -> ByteBuf {
    ByteBuf::from(*b"DIDL\0\0")
}

fn done((): ()) -> ByteBuf {
    nothing()
}

fn query_only() -> Reject {
    reject!(CanisterRejectedMessage, "logs can be fetched only by a query call")
}
