//! All that a release may do, in plain words, with what matters most in front.
//!
//! The words are never stored. So an app that an earlier kernel installed reads like any other, and
//! an upgrade shows what the app changes, and not what the wording does.

use candid::Principal;
use neutron_gate::{describe_final_acts, describe_procedure, describe_surface, describe_tool};
use neutron_manifest::Plan;
use neutron_protocol::{AppId, descriptor::Descriptor, install::Section};

use crate::{
    Result,
    apps::{App, release::Declared},
    ops::Kernel,
};

/// A plan of no more sentences is shown whole.
const SHORT: usize = 12;

impl Kernel {
    pub fn installed_plan(&self, id: &AppId) -> Result<Vec<Section>> {
        Ok(self.installed_words(&self.apps.get(id)?)?.1)
    }

    pub(super) fn installed_words(&self, app: &App) -> Result<(Plan, Vec<Section>)> {
        let (release, contents) =
            (self.apps.releases.get(app.release), self.apps.releases.contents(app.release));
        let plan = Plan::from_wire(&contents.plan)?;
        let sections =
            in_sections(&plan, &contents.declared, app.backend.is_some(), release.update_source);
        Ok((plan, sections))
    }
}

pub fn in_sections(
    plan: &Plan,
    declared: &Declared,
    has_backend: bool,
    update_source: Option<Principal>,
) -> Vec<Section> {
    let tools: Vec<Descriptor> = serde_json::from_str(&declared.tools).unwrap_or_default();
    let procedures = Vec::from_iter(declared.procedures.iter().map(|it| &it.descriptor));
    let offered = |read_only: bool| -> Vec<String> {
        let is_wanted = |it: &&Descriptor| it.annotations.read_only == read_only;
        let in_lua = procedures.iter().copied().filter(is_wanted).map(describe_procedure);
        tools.iter().filter(is_wanted).map(describe_tool).chain(in_lua).collect()
    };
    let leading = [
        ("What leaves your Neutron", plan.describe_leaving()),
        ("What is public", plan.describe_public()),
        ("What cannot be undone", describe_final_acts(&tools, &procedures)),
    ];

    let backend = "Runs in a canister of its own, which can call only the kernel, on your cycles.";
    let updates = |source| format!("Takes new releases from {source}, each once you confirm it.");
    let is_unsaid = |sentence: &String| !leading.iter().any(|(_, said)| said.contains(sentence));
    let details = (has_backend.then(|| backend.to_owned()).into_iter())
        .chain(describe_surface(&tools))
        .chain(plan.describe().into_iter().filter(is_unsaid))
        .chain(update_source.map(updates));
    let rest = [
        ("Tools that write", offered(false)),
        ("Tools that read", offered(true)),
        ("Limits and other details", details.collect()),
    ];

    let is_long = leading.iter().chain(&rest).map(|(_, it)| it.len()).sum::<usize>() > SHORT;
    let parts = leading.map(|it| (it, false)).into_iter().chain(rest.map(|it| (it, is_long)));
    parts
        .filter(|((_, sentences), _)| !sentences.is_empty())
        .map(|((title, sentences), is_folded)| Section {
            title: title.into(),
            is_folded,
            sentences,
        })
        .collect()
}

pub fn sentences(sections: &[Section]) -> Vec<String> {
    sections.iter().flat_map(|section| section.sentences.clone()).collect()
}
