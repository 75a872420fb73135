//! `neutron rule`.

use anyhow::Result;
use neutron_protocol::rule::{self, NewRule, Verdict};

use crate::{
    kernel::Kernel,
    output::{Output, table},
};

#[derive(clap::Subcommand)]
pub enum Rule {
    /// Set a tool's rule; `allow` with no condition lifts it
    #[command(after_help = "Examples:
  neutron rule set notes_delete ask
  neutron rule set pay_refund ask --when 'amount > 100'
  neutron rule set pay_refund off --when 'amount > 5000'")]
    Set {
        /// As `neutron tools` shows it
        tool: String,
        /// allow, ask or off
        verdict: Verdict,
        /// Only for such calls: a comparison, or a JSON schema of the arguments
        #[arg(long, value_name = "CONDITION")]
        when: Option<String>,
    },
    /// List the tools that have a rule
    List,
}

impl Rule {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        match self {
            Self::Set { tool, verdict, when } => {
                let new = NewRule { tool, verdict, when };
                let rule: Option<rule::Rule> = kernel.update("rule_set", (&new,)).await?;
                let (ask, off) = rule.as_ref().map_or((&None, &None), |it| (&it.ask, &it.off));
                output.print(&rule, || format!("{}: {}.", new.tool, words(ask, off)))
            }
            Self::List => {
                let rules: Vec<rule::Rule> = kernel.query("rule_list", ()).await?;
                let row = |it: &rule::Rule| {
                    let setter = if it.is_owners { "an owner".into() } else { it.app.to_string() };
                    [it.tool.clone(), words(&it.ask, &it.off), setter]
                };
                output.print(&rules, || match rules.is_empty() {
                    true => "No tool has a rule. Set one with `neutron rule set`.".into(),
                    false => table(["TOOL", "RULE", "SET BY"], rules.iter().map(row)),
                })
            }
        }
    }
}

pub fn words(ask: &Option<String>, off: &Option<String>) -> String {
    match (ask.as_deref(), off.as_deref()) {
        (_, Some("always")) => "off".into(),
        (None, Some(off)) if off.starts_with("as ") => format!("off, {off}"),
        (ask, off) => {
            let off = off.map(|it| format!("off {it}"));
            let (ask, rest) = match ask {
                Some("always") => (None, "ask"),
                ask => (ask.map(|it| format!("ask {it}")), "allow"),
            };
            let conditions = Vec::from_iter(off.into_iter().chain(ask));
            if conditions.is_empty() {
                rest.into()
            } else {
                format!("{}; otherwise {rest}", conditions.join("; "))
            }
        }
    }
}
