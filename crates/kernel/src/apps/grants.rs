//! Leave for an app, or its frames, to call another app's tools.

use std::collections::BTreeSet;

use neutron_protocol::{AppId, Code, admin::Grant, names::is_tool_name};

use super::Apps;
use crate::Result;

const MOST_GRANTS: usize = 256;

impl Apps {
    pub fn grant(&self, id: &AppId, tool: &str) -> Result {
        let tool = self.index.read().tool(tool).ok_or_else(|| {
            Code::UnknownTool.because("no tool has that name: see `neutron tools`")
        })?;
        let grant = Grant { app: tool.app.clone(), tool: tool.name().to_owned() };
        check_room_for_grant(id, &self.get(id)?.grants, &grant)?;
        self.change(id, |app| app.grants.extend([grant]))
    }

    pub fn ungrant(&self, id: &AppId, tool: &str) -> Result {
        if !self.get(id)?.grants.iter().any(|grant| grant.tool == tool) {
            return Err(
                Code::NotFound.because(format!("{id} has no such grant: see `neutron app list`"))
            );
        }
        self.change(id, |app| app.grants.retain(|grant| grant.tool != tool))
    }

    pub fn set_frame_grant(&self, id: &AppId, grant: Grant, granted: bool) -> Result {
        if !granted {
            return self.change(id, |app| _ = app.frame_grants.remove(&grant));
        }
        if !is_tool_name(&grant.tool) {
            return Err(Code::InvalidArguments.because("a grant is of one tool: give its name"));
        }
        self.get(&grant.app)?;
        check_room_for_grant(id, &self.get(id)?.frame_grants, &grant)?;
        self.change(id, |app| app.frame_grants.extend([grant]))
    }
}

fn check_room_for_grant(id: &AppId, held: &BTreeSet<Grant>, new: &Grant) -> Result {
    if held.len() >= MOST_GRANTS && !held.contains(new) {
        return Err(Code::LimitReached
            .because(format!("{id} already has {MOST_GRANTS} grants: take some back first")));
    }
    Ok(())
}
