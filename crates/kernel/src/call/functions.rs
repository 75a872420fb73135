//! Calls of the `func`s in manifests: a person's, a frame's of its own, and an app's of what it depends on.

use neutron_gate::Authority;
use neutron_protocol::{AppId, Code, call::FunctionCall, limits::FUNCTION_BYTES, text::one_line};
use serde_bytes::ByteBuf;

use super::{Calls, pipeline::Reply};
use crate::{Result, access::Identity, apps::Endpoint};

impl Calls {
    /// Gives the app that the call goes to.
    pub(super) fn gate_function(
        &self,
        caller: &Identity,
        FunctionCall { app, function, arguments, .. }: &FunctionCall,
    ) -> Result<AppId> {
        if arguments.len() > FUNCTION_BYTES {
            return Err(Code::TooLarge.because(format!(
                "the arguments are larger than {FUNCTION_BYTES} bytes: send less at a time"
            )));
        }
        let named = || one_line(&format!("{app}.{function}"), 160);
        if let Authority::App { id, .. } = &caller.authority {
            // Every install and removal checks that the provider exposes what is declared here.
            let dependency =
                self.apps.releases.get(self.apps.get(id)?.release).dependencies.remove(app);
            let dependency =
                dependency.filter(|dependency| dependency.functions.contains(function));
            return dependency.map(|dependency| dependency.app).ok_or_else(|| {
                Code::NotGranted.because(format!(
                    "{} is not among the dependencies in {id}'s manifest",
                    named()
                ))
            });
        }
        match &caller.authority {
            Authority::Frame { id, .. } if id.as_str() == app => {}
            _ => _ = caller.require_person()?,
        }
        let app: AppId = app.parse().map_err(|fault| Code::InvalidArguments.because(fault))?;
        caller.check_reaches(&app)?;
        match self.apps.releases.get(self.apps.get(&app)?.release).functions.get(function) {
            Some(true) => Ok(app),
            Some(false) => Err(Code::NotGranted.because(format!("{} is internal", named()))),
            None => Err(Code::NotFound.because(format!("no manifest declares {}", named()))),
        }
    }
}

pub async fn send(endpoint: &Endpoint<'_>, request: &FunctionCall) -> Reply<ByteBuf> {
    let fitting = |reply: Vec<u8>| match reply.len() {
        ..=FUNCTION_BYTES => Ok(reply.into()),
        _ => Err(Code::OutcomeUnknown.because(format!(
            "{} ran, and its result is larger than {FUNCTION_BYTES} bytes",
            request.function
        ))),
    };
    let reply = endpoint.call_function(&request.function, &request.arguments).await;
    Reply::of(reply.and_then(fitting), |reply: &ByteBuf| reply.len())
}
