//! Which paths of the state tree a request may read.

use candid::Principal;
use ic_certification::{HashTree, Label};

use super::Refusal;
use super::auth::Authority;
use crate::replica::{Replica, RequestId};

const MAX_PATHS: usize = 1_000;

/// What the request's URL names.
#[derive(Clone, Copy)]
pub enum Scope {
    Canister(Principal),
    Subnet(Principal),
}

pub fn witness(
    replica: &mut Replica,
    scope: Scope,
    authority: &Authority,
    paths: &[Vec<Label>],
) -> Result<HashTree, Refusal> {
    if paths.len() > MAX_PATHS {
        return Err(Refusal::bad_request(format_args!("a request may read {MAX_PATHS} paths")));
    }
    if matches!(scope, Scope::Subnet(id) if id != replica.keys().subnet_id) {
        return Err(Refusal::not_found("there is no such subnet"));
    }
    let paths: Vec<Vec<&[u8]>> =
        paths.iter().map(|path| path.iter().map(Label::as_bytes).collect()).collect();
    let mut requests = paths.iter().filter(|path| path.starts_with(&[b"request_status"]));
    if requests.next().is_some_and(|first| requests.any(|other| other.get(1) != first.get(1))) {
        return Err(Refusal::bad_request("a request may read the status of only one call"));
    }
    paths.iter().try_for_each(|path| check(replica, scope, authority, path))?;
    let witness = replica.witness(paths.iter().map(Vec::as_slice));
    for path in &paths {
        if let [b"request_status", id] | [b"request_status", id, b"reply"] = path[..]
            && let Ok(id) = id.try_into()
        {
            replica.note_seen(id);
        }
    }
    Ok(witness)
}

fn check(
    replica: &Replica,
    scope: Scope,
    authority: &Authority,
    path: &[&[u8]],
) -> Result<(), Refusal> {
    match (scope, path) {
        (_, [b"time"] | [b"api_boundary_nodes"] | [b"subnet"] | [b"subnet", _])
        | (_, [b"subnet", _, b"public_key" | b"type" | b"canister_ranges" | b"node"])
        | (_, [b"subnet", _, b"node", _] | [b"subnet", _, b"node", _, b"public_key"])
        | (Scope::Subnet(_), [b"canister_ranges", _]) => Ok(()),
        (Scope::Subnet(_), [b"subnet", _, b"metrics"]) => {
            Err(Refusal::not_implemented("reading subnet metrics"))
        }

        (Scope::Canister(effective), [b"canister", id, ..]) if *id != effective.as_slice() => {
            Err(Refusal::bad_request("the path names another canister than the URL does"))
        }
        (Scope::Canister(_), [b"canister", _, b"module_hash" | b"controllers"]) => Ok(()),
        (Scope::Canister(id), [b"canister", _, b"metadata", name]) => {
            let name = str::from_utf8(name).map_err(Refusal::bad_request)?;
            match replica.canister(id) {
                Ok(canister) if canister.hides_metadata(name, authority.sender) => {
                    Err(Refusal::forbidden("only controllers can read private metadata"))
                }
                _ => Ok(()),
            }
        }

        (
            Scope::Canister(effective),
            [b"request_status", id]
            | [
                b"request_status",
                id,
                b"status" | b"reply" | b"reject_code" | b"reject_message" | b"error_code",
            ],
        ) => {
            let id = RequestId::try_from(*id)
                .map_err(|_| Refusal::bad_request("a request id has 32 bytes"))?;
            let Some(record) = replica.history.get(&id) else { return Ok(()) };
            if record.sender != authority.sender || record.subject.is_some_and(|it| it != effective)
            {
                return Err(Refusal::forbidden(
                    "only its sender can read a call's status, at its canister",
                ));
            }
            authority.permit_target(record.canister)
        }
        _ => Err(Refusal::not_found("a path is not one that can be read here")),
    }
}
