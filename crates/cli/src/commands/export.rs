//! `neutron export`.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use neutron_protocol::{
    AppId, Code,
    history::{ExportPage, ExportRequest},
};
use serde_json::json;

use crate::{
    draft::Draft,
    kernel::{Kernel, refusal, when_not_busy},
    output::{Output, table},
    units,
};

#[derive(clap::Args)]
#[command(after_help = "Example: neutron export monday --app notes")]
pub struct Export {
    /// A folder that is new or empty [default: neutron-export-DATE-TIME]
    folder: Option<PathBuf>,
    /// Only this app
    #[arg(long)]
    app: Option<AppId>,
}

impl Export {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let draft =
            Draft::new(self.folder.unwrap_or_else(|| units::stamped("neutron-export").into()))?;
        let apps = match &self.app {
            Some(app) => vec![kernel.app(app).await?],
            None => kernel.apps().await?,
        };
        let (mut files, mut left_out) = (BTreeMap::new(), Vec::new());
        for app in apps.into_iter().filter(|app| app.canister.is_some()).map(|app| app.id) {
            let tables = match page(kernel, &app, ExportRequest::default()).await {
                Err(error) if refusal(&error, Code::NotFound).is_some() => Vec::new(),
                listed => listed?.tables,
            };
            left_out.extend(tables.is_empty().then(|| app.clone()));
            for (at, (table, schema)) in tables.into_iter().enumerate() {
                // The app chooses a table's name, and must not choose a path.
                let mut name =
                    format!("{app}/{}", table.replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
                name.extend(files.contains_key(&format!("{name}.jsonl")).then(|| at.to_string()));
                fs::create_dir_all(draft.path().join(app.as_str()))?;
                fs::write(draft.path().join(format!("{name}.schema.json")), schema)?;
                let name = name + ".jsonl";
                let path = draft.path().join(&name);
                let count = output
                    .progress(&format!("Writing {name}"), write(kernel, &app, table, &path))
                    .await?;
                files.insert(name, count);
            }
        }
        let folder = draft.finish()?;
        output.print(&json!({"folder": folder, "records": files, "left_out": left_out}), || {
            let mut text = table(
                ["FILE", "RECORDS"],
                files.iter().map(|(name, count)| [name.clone(), count.to_string()]),
            );
            text += &format!("\nThey are in {}, each with its schema beside it.", folder.display());
            text.extend(left_out.iter().map(|app| {
                format!("\n{app} has no tables. Whatever it stores is only in `neutron backup`.")
            }));
            text
        })
    }
}

async fn page(kernel: &Kernel, app: &AppId, request: ExportRequest) -> Result<ExportPage> {
    let page = when_not_busy(async || kernel.update("app_export", (app, &request)).await).await;
    page.with_context(|| format!("{app} could not be exported, so nothing was written"))
}

/// Gives the number of records.
async fn write(kernel: &Kernel, app: &AppId, table: String, path: &Path) -> Result<usize> {
    let (mut file, mut count, mut cursor) = (File::create_new(path)?, 0, None);
    loop {
        let ExportPage { records, next, .. } =
            page(kernel, app, ExportRequest { table: Some(table.clone()), cursor }).await?;
        file.write_all(records.as_bytes())?;
        (count, cursor) = (count + records.lines().count(), next);
        if cursor.is_none() {
            return Ok(count);
        }
    }
}
