//! `neutron connect`. Nothing is stored or registered until the instance has accepted the token.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use neutron_protocol::{Code, connection::Secret};
use serde_json::json;
use url::Url;

use crate::{
    bridge::{Link, Profile, Relay, Store},
    connection::{self, Location},
    folder::{TOKEN, replace},
    harness::{Harness, Launch, UserFile},
    identity,
    kernel::refusal,
    output::Output,
    secret,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  neutron connect claude                              the local instance, with its own token
  neutron connect codex --url https://ID.icp0.io/mcp  asks for the token, or reads it from a pipe
  neutron connect --rotate                            replaces the token")]
pub struct Connect {
    #[arg(required_unless_present_any = ["verify", "rotate"])]
    harness: Option<Harness>,
    /// The server's name in the harness. It begins with `neutron`, which the hooks look for
    #[arg(long, default_value = "neutron", value_parser = server_name)]
    name: String,
    /// The instance's MCP URL [default: the local instance's, or as last connected]
    #[arg(long, conflicts_with = "signed")]
    url: Option<Url>,
    /// Make a key for the agent and sign each call with it, so that no secret crosses the network
    #[arg(long)]
    signed: bool,
    /// Keep the token with this shell command, which gets it on standard input
    #[arg(long, value_name = "COMMAND", requires = "read_command", conflicts_with = "signed")]
    store_command: Option<String>,
    /// The shell command that prints the token again
    #[arg(long, value_name = "COMMAND", requires = "store_command")]
    read_command: Option<String>,
    /// The harness's configuration file [default: the user's own]
    #[arg(long, value_name = "FILE", requires = "harness")]
    config: Option<PathBuf>,
    /// Replace the stored token or key
    #[arg(long)]
    rotate: bool,
    /// Only check the stored connection, with tools/list
    #[arg(long, conflicts_with_all = ["harness", "rotate", "url", "signed", "store_command"])]
    verify: bool,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
}

fn server_name(name: &str) -> Result<String, &'static str> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    // Harnesses put the name in front of each tool's, and cut the whole at 64 characters.
    let fits = name.starts_with("neutron") && is_plain && name.len() <= 32;
    fits.then(|| name.into())
        .ok_or("begin with `neutron`, and use at most 32 letters, digits, - and _")
}

impl Connect {
    pub async fn run(self, location: &Location, output: Output) -> Result<()> {
        let path = Profile::path(&self.name)?;
        if self.verify {
            let profile = Profile::read(&path)?;
            let tools = self.try_out(&Link::open(&profile).await?).await?;
            return self.report(&profile, tools, None, output);
        }
        let known = path.exists().then(|| Profile::read(&path)).transpose()?;
        let profile = self.profile(location, &path, known.as_ref())?;
        if let Some(known) = known.as_ref().filter(|known| known.instance() != profile.instance()) {
            let (name, instance) = (&self.name, known.instance());
            ensure!(
                self.rotate,
                "{name} already means {instance}: give another --name, or --rotate"
            );
        }
        let has_secret_store =
            matches!(profile, Profile::Bearer { store: Store::Commands { .. }, .. });
        let variables = self.harness.map(|harness| harness.withheld_variables(has_secret_store));
        let launch = Launch {
            command: utf_8(&env::current_exe()?)?,
            args: vec!["mcp".into(), "--profile".into(), utf_8(&path)?],
            variables: variables.unwrap_or_default(),
        };
        // A file that does not parse should stop us before anybody pastes a token.
        let planned = self.registration(&launch)?.map(|(file, _)| file.path);
        if self.dry_run {
            return self.plan(&profile, &path, planned.as_deref(), &launch, output);
        }
        let tools = match &profile {
            Profile::Bearer { url, store } => self.keep_bearer(location, url, store, known).await?,
            Profile::Signed { key, .. } => self.keep_key(&profile, key).await?,
        };
        profile.write(&path)?;
        // Read again, since a running harness rewrites its own file.
        if let Some((file, text)) = self.registration(&launch)? {
            file.write(&text)?;
        }
        self.report(&profile, tools, planned.as_deref(), output)
    }

    fn profile(
        &self,
        location: &Location,
        path: &Path,
        known: Option<&Profile>,
    ) -> Result<Profile> {
        let names_instance = self.url.is_some()
            || location.network.is_some()
            || self.harness.is_some() && location.canister("kernel").is_ok();
        let known_store = match known {
            Some(known @ Profile::Signed { .. }) if !names_instance => return Ok(known.clone()),
            Some(Profile::Bearer { store, .. }) => Some(store.clone()),
            _ => None,
        };
        if self.signed || self.url.is_none() && matches!(known, Some(Profile::Signed { .. })) {
            let (gateway, kernel) = (location.url()?, location.kernel()?);
            return Ok(Profile::Signed { gateway, kernel, key: path.with_extension("pem") });
        }
        let url = match (&self.url, known) {
            (Some(url), _) => url.clone(),
            (None, Some(Profile::Bearer { url, .. })) if !names_instance => url.clone(),
            _ => {
                let proxy = location.canister("mcp").ok();
                let proxy =
                    proxy.context("no instance is known here: give its MCP URL with --url")?;
                connection::mcp_url(&location.url()?, proxy).parse()?
            }
        };
        let commands = self.store_command.clone().zip(self.read_command.clone());
        let store = commands.map(|(store, read)| Store::Commands { store, read }).or(known_store);
        Ok(Profile::Bearer {
            url,
            store: store.unwrap_or(Store::File(path.with_extension("token"))),
        })
    }

    fn registration(&self, launch: &Launch) -> Result<Option<(UserFile, String)>> {
        let Some(harness) = self.harness else { return Ok(None) };
        let file = UserFile::read(&self.config.clone().map_or_else(|| harness.config(), Ok)?)?;
        let text = harness.registered(&file, &self.name, launch)?;
        Ok(Some((file, text)))
    }

    async fn keep_bearer(
        &self,
        location: &Location,
        url: &Url,
        store: &Store,
        known: Option<Profile>,
    ) -> Result<usize> {
        let old_store = match known {
            Some(Profile::Bearer { store, .. }) => Some(store),
            _ => None,
        };
        let is_local = self.url.is_none() && location.network.is_none();
        let bearer = match &old_store {
            Some(old) if !self.rotate => old.get()?,
            None if is_local && !self.rotate => Store::File(location.folder().path(TOKEN)).get()?,
            _ => ask_for_bearer()?,
        };
        let tools = self.try_out(&Link::Bearer(Relay::new(url.clone(), bearer.clone())?)).await;
        let tools = tools.map_err(|error| match is_local && is_unauthenticated(&error) {
            true => error.context(format!(
                "start `neutron dev` again if its token was revoked, and then run `neutron connect --rotate < {}`",
                location.folder().path(TOKEN).display()
            )),
            false => error,
        })?;
        if self.rotate || old_store.as_ref() != Some(store) {
            store.put(&bearer)?;
        }
        if let (Some(Store::File(copy)), Store::Commands { .. }) = (old_store, store) {
            fs::remove_file(copy).ok();
        }
        Ok(tools)
    }

    /// A new key waits beside the old one until a person has minted its token.
    async fn keep_key(&self, profile: &Profile, key: &Path) -> Result<usize> {
        let mut trial = profile.clone();
        let waiting = key.with_extension("next.pem");
        let candidate = if self.rotate || !key.exists() { &waiting } else { key };
        if !candidate.exists() {
            replace(candidate, &identity::generate_pem(), None)?;
        }
        if let Profile::Signed { key, .. } = &mut trial {
            candidate.clone_into(key);
        }
        match self.try_out(&Link::open(&trial).await?).await {
            Err(error) if is_unauthenticated(&error) => bail!(
                "the agent's key has no token yet. An owner mints one, and then this command \
                 finishes the job:\n\n  neutron token mint NAME --principal {}",
                identity::from_file(candidate)?.sender().map_err(anyhow::Error::msg)?
            ),
            tools => tools.and_then(|tools| Ok(fs::rename(candidate, key).map(|()| tools)?)),
        }
    }

    /// Gives the number of tools that it lists.
    async fn try_out(&self, link: &Link) -> Result<usize> {
        let listed = link.list().await.map_err(|refusal| {
            match refusal.code {
        Code::Unauthenticated => Code::Unauthenticated.because(
            "the instance does not accept the token, so nothing was changed: it may be mistyped, \
             expired or revoked, and --rotate takes a new one",
        ),
        _ => refusal,
    }
        })?;
        link.keep_marks(&Profile::path(&self.name)?).await?;
        listed["tools"].as_array().map(Vec::len).context("the answer to tools/list has no tools")
    }

    fn plan(
        &self,
        profile: &Profile,
        path: &Path,
        config: Option<&Path>,
        launch: &Launch,
        output: Output,
    ) -> Result<()> {
        let plan = json!({"dry_run": true, "profile": profile, "config": config, "server": launch});
        output.print(&plan, || {
            let entry = config.map(|config| {
                format!(
                    "Would set `{}` in {} to:\n  {}\n",
                    self.name,
                    config.display(),
                    json!(launch)
                )
            });
            format!(
                "Would connect to {}, note that in {}, and keep {}.\n{}Nothing was written.",
                profile.instance(),
                path.display(),
                kept(profile),
                entry.unwrap_or_default(),
            )
        })
    }

    fn report(
        &self,
        profile: &Profile,
        tools: usize,
        config: Option<&Path>,
        output: Output,
    ) -> Result<()> {
        let name = &self.name;
        output.print(
            &json!({"name": name, "tools": tools, "profile": profile, "config": config}),
            || {
                let mut lines = vec![
                    format!("{name} lists {tools} tools, from {}.", profile.instance()),
                    format!("It keeps {}.", kept(profile)),
                ];
                lines.extend(self.harness.zip(config).map(|(harness, config)| {
                    format!(
                        "It is registered in {}: {}.",
                        config.display(),
                        harness.next_step()
                    )
                }));
                if self.store_command.is_some() && self.harness.is_none() {
                    lines.push("If you use Codex or Gemini CLI, connect it again: it must be told the store's variables.".into());
                }
                if self.rotate {
                    lines.push(
                        "If the old token still works, an owner ends that with `neutron token revoke`."
                            .into(),
                    );
                }
                lines.join("\n")
            },
        )
    }
}

fn kept(profile: &Profile) -> String {
    match profile {
        Profile::Bearer { store, .. } => format!("the token in {store}"),
        Profile::Signed { key, .. } => format!("the key in {}", key.display()),
    }
}

fn ask_for_bearer() -> Result<Secret> {
    secret::read("the token").context(
        "a person mints the token, in Settings → Access & Security → API or with `neutron token mint`",
    )
}

fn is_unauthenticated(error: &anyhow::Error) -> bool {
    refusal(error, Code::Unauthenticated).is_some()
}

fn utf_8(path: &Path) -> Result<String> {
    Ok(path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?.into())
}
