//! `neutron people` and `neutron pair`.

use anyhow::{Context, Result};
use candid::Principal;
use neutron_protocol::{
    AppId,
    people::{Pairing, Person, PersonInfo, Role, Terms},
};

use crate::{
    kernel::Kernel,
    output::{Output, confirm, joined, table},
    units,
};

#[derive(clap::Subcommand)]
pub enum People {
    /// Add a person, and print the link with which they sign in
    #[command(after_help = "Example: neutron people invite Ann --role reviewer --apps revenue")]
    Invite {
        name: String,
        #[arg(long, value_parser = roles())]
        role: Role,
        /// The apps that they may use. An owner has them all
        #[arg(long, value_delimiter = ',', required_if_eq_any = [("role", "reviewer"), ("role", "member")])]
        apps: Vec<AppId>,
    },
    /// List the people and their devices
    List,
    /// Change a person's name, role or apps. Their tokens lose whatever they lose
    Change {
        name: String,
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
        #[arg(long, value_parser = roles())]
        role: Option<Role>,
        #[arg(long, value_delimiter = ',')]
        apps: Option<Vec<AppId>>,
    },
    /// Remove a person, with their devices and tokens
    Remove {
        name: String,
        /// Remove only this device of theirs
        #[arg(long, value_name = "PRINCIPAL")]
        device: Option<Principal>,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub struct Pair {
    /// Whose device the browser becomes [default: yours]
    name: Option<String>,
}

/// The kernel reads a role that it does not know as the least, which would hide a typing error.
fn roles() -> impl clap::builder::TypedValueParser<Value = Role> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(Role::ALL.iter().map(|role| role.as_str())).try_map(|it| it.parse())
}

impl People {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        match self {
            Self::Invite { name, role, apps } => print_link(
                &kernel.update("person_invite", (Terms { name, role, apps },)).await?,
                output,
            ),
            Self::List => {
                let people: Vec<PersonInfo> = kernel.query("person_list", ()).await?;
                let header = ["NAME", "ROLE", "APPS", "DEVICE", "LAST USED (UTC)", "PRINCIPAL"];
                output.print(&people, || table(header, people.iter().flat_map(rows)))
            }
            Self::Change { name, rename, role, apps } => {
                let PersonInfo { person, apps: old_apps, .. } = named(kernel, &name).await?;
                let terms = Terms {
                    name: rename.unwrap_or(person.name),
                    role: role.unwrap_or(person.role),
                    apps: apps.unwrap_or(old_apps),
                };
                kernel.update::<()>("person_change", (person.id, &terms)).await?;
                let Terms { name, role, apps } = terms;
                output.done(format!("{name} has the role {role}. Apps: {}.", apps_of(role, &apps)))
            }
            Self::Remove { name, device: Some(principal), .. } => {
                let PersonInfo { person, devices, .. } = named(kernel, &name).await?;
                let device = devices.iter().find(|device| device.principal == principal);
                let device =
                    device.with_context(|| format!("{} has no such device", person.name))?;
                kernel.update::<()>("device_remove", (principal,)).await?;
                output.done(format!("{} of {} is signed out.", device.label, person.name))
            }
            Self::Remove { name, device: None, yes } => remove(kernel, &name, yes, output).await,
        }
    }
}

async fn remove(kernel: &Kernel, name: &str, yes: bool, output: Output) -> Result<()> {
    let PersonInfo { person, devices, .. } = named(kernel, name).await?;
    let mut tokens = kernel.tokens().await?;
    tokens.retain(|token| token.person.as_ref().is_some_and(|it| it.id == person.id));
    let listed = |names: Vec<&String>| if names.is_empty() { "none".into() } else { joined(names) };
    let ending = format!(
        "Devices: {}. Tokens: {}.",
        listed(devices.iter().map(|device| &device.label).collect()),
        listed(tokens.iter().map(|token| &token.name).collect()),
    );
    if !yes {
        confirm(&format!("These end with {}. {ending}\n", person.name), "Remove them?")?;
    }
    kernel.update::<()>("person_remove", (person.id,)).await?;
    output.done(format!("{} is removed, and these with them. {ending}", person.name))
}

impl Pair {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let person = match &self.name {
            Some(name) => Some(named(kernel, name).await?.person.id),
            None => None,
        };
        print_link(&kernel.update("pair_begin", (person,)).await?, output)
    }
}

pub async fn find(kernel: &Kernel, name: &str) -> Result<Option<PersonInfo>> {
    let people: Vec<PersonInfo> = kernel.query("person_list", ()).await?;
    Ok(people.into_iter().find(|it| it.person.name.to_lowercase() == name.trim().to_lowercase()))
}

async fn named(kernel: &Kernel, name: &str) -> Result<PersonInfo> {
    let found = find(kernel, name).await?;
    found.with_context(|| format!("nobody is named {name}: see `neutron people list`"))
}

fn print_link(pairing: &Pairing, output: Output) -> Result<()> {
    let whom = |Person { name, role, .. }: &Person| format!("{name} ({role})");
    output.print(pairing, || {
        format!(
            "The first browser to open this by {} UTC is signed in as {}.\n\n  {}",
            units::time(pairing.expires_at_ms),
            pairing.person.as_ref().map_or_else(|| "an owner".into(), whom),
            pairing.link
        )
    })
}

fn apps_of(role: Role, apps: &[AppId]) -> String {
    match (role, apps) {
        (Role::Owner, _) => "all".into(),
        (_, []) => "none".into(),
        _ => joined(apps),
    }
}

fn rows(PersonInfo { person, apps, devices, .. }: &PersonInfo) -> Vec<[String; 6]> {
    let row = |label: &str, used: String, principal: String| {
        [
            person.name.clone(),
            person.role.to_string(),
            apps_of(person.role, apps),
            label.into(),
            used,
            principal,
        ]
    };
    if devices.is_empty() {
        return vec![row("none yet", String::new(), String::new())];
    }
    let rows = devices.iter().map(|it| {
        row(&it.label, it.used_at_ms.map(units::time).unwrap_or_default(), it.principal.to_string())
    });
    rows.collect()
}
