//! `neutron import`.

mod report;

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use neutron_author::files::read_up_to;
use neutron_protocol::{
    call::{CallRequest, CallResult, Credential, Target},
    limits::MIB,
    text::one_line,
};
use revenue_formats::{
    Address, Country,
    import::{self, Field, Mapping, Part, Question},
};
use serde::Serialize;

use self::report::{Report, Skipped, skipped_lines};
use super::call::Acting;
use crate::{
    kernel::Kernel,
    output::{Output, confirm, visible},
};

const MOST_BYTES: u64 = 64 * MIB as u64;
/// Every part is previewed before any is written, and the app keeps this many previews.
const MOST_PARTS: usize = 500;
/// How `.xlsx`, `.ods` and `.numbers` files begin, and how `.xls` files do.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  neutron import leads.csv --campaign spring --dry-run
  neutron import leads.csv --campaign spring --country US --map 'email=Work Email'"#)]
pub struct Import {
    /// A CSV file with a column of email addresses
    file: PathBuf,
    /// The id of the campaign that the people join
    #[arg(long)]
    campaign: String,
    /// The country of those whose row gives none, such as DK
    #[arg(long, value_name = "CC")]
    country: Option<Country>,
    /// The column that holds a field; with no header, the field is left out
    #[arg(long, value_name = "FIELD=HEADER", value_parser = parse_map)]
    map: Vec<(Field, String)>,
    /// Do not ask before writing
    #[arg(long, short)]
    yes: bool,
    /// Preview, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    acting: Acting,
}

/// A write is accepted only with the arguments of its preview.
#[derive(Clone, Serialize)]
struct Arguments<'a> {
    campaign: &'a str,
    csv: &'a str,
    filename: &'a str,
    mapping: Mapping,
    #[serde(skip_serializing_if = "Option::is_none")]
    country: Option<&'a Country>,
    dry_run: bool,
    all_skipped: bool,
}

struct Previewed<'a> {
    part: &'a Part,
    arguments: Arguments<'a>,
    /// For each line whose address is also further up, the line that has it first.
    repeats: BTreeMap<u64, u64>,
    report: Report,
}

struct Importer<'a> {
    kernel: &'a Kernel,
    credential: Option<Credential>,
    output: Output,
}

impl Import {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let parts = parts_of(&self.file)?;
        let filename = one_line(&self.file.file_name().unwrap_or_default().to_string_lossy(), 200);
        let arguments = Arguments {
            campaign: &self.campaign,
            csv: "",
            filename: &filename,
            mapping: self.map.into_iter().collect(),
            country: self.country.as_ref(),
            dry_run: true,
            all_skipped: true,
        };
        let importer = Importer { kernel, credential: self.acting.credential(), output };
        let previews = importer.preview(&parts, arguments).await?;
        let preview = Report::total(previews.iter().map(|one| one.report.clone()), self.dry_run);
        if self.dry_run || !preview.writes() {
            return output.print(&preview, || preview.describe() + "\nNothing was written.");
        }
        if self.yes {
            output.say(&preview.describe());
        } else {
            let question = format!("Import them into {}?", self.campaign);
            confirm(&(preview.describe() + "\n"), &question)?;
        }
        let written = importer.write(previews).await?;
        output.print(&written, || {
            // The campaign may have changed since the preview.
            let is_new = |row: &&Skipped| {
                preview.skipped.binary_search_by_key(&row.line, |shown| shown.line).is_err()
            };
            let skipped = skipped_lines(written.skipped.iter().filter(is_new));
            let Report { accepted, rows, .. } = &written;
            let suppressed = written.opt_outs("Added to the do-not-contact list");
            format!(
                "{skipped}{suppressed}Imported {accepted} of {rows} rows into {}.",
                self.campaign
            )
        })
    }
}

impl Importer<'_> {
    async fn preview<'a>(
        &self,
        parts: &'a [Part],
        mut arguments: Arguments<'a>,
    ) -> Result<Vec<Previewed<'a>>> {
        let (mut previews, mut first_lines) = (Vec::new(), HashMap::new());
        let bar = self.bar("Previewing", parts.len())?;
        for part in parts {
            arguments.csv = &part.csv;
            let mut report = self.call(&arguments).await?;
            while let Some(question) = report.questions.first() {
                arguments.mapping.insert(question.field, bar.suspend(|| ask(question))?);
                report = self.call(&arguments).await?;
            }
            let repeats = repeats(part, &arguments, &mut first_lines)?;
            let (previewed, report) = (arguments.clone(), report.in_whole_file(part, &repeats));
            // Later parts use the same columns, whatever their own rows suggest.
            arguments.mapping.extend(report.mapping.clone());
            previews.push(Previewed { part, arguments: previewed, repeats, report });
            bar.inc(1);
        }
        Ok(previews)
    }

    async fn write(&self, previews: Vec<Previewed<'_>>) -> Result<Report> {
        let (count, mut reports) = (previews.len(), Vec::<Report>::new());
        let bar = self.bar("Importing", count)?;
        for Previewed { part, arguments, repeats, mut report } in previews {
            if report.writes() {
                let written = self.call(&Arguments { dry_run: false, ..arguments }).await;
                let written = written.map_err(|error| interrupted(error, &reports, count))?;
                report = written.in_whole_file(part, &repeats);
            }
            reports.push(report);
            bar.inc(1);
        }
        Ok(Report::total(reports.into_iter(), false))
    }

    async fn call(&self, arguments: &Arguments<'_>) -> Result<Report> {
        let (tool, arguments) = ("people_import".into(), serde_json::to_string(arguments)?);
        let request = CallRequest {
            credential: self.credential.clone(),
            ..CallRequest::new(Target::Tool(tool), arguments)
        };
        let CallResult { json, .. } = self.kernel.update("call", (request,)).await?;
        Ok(serde_json::from_str(&json)?)
    }

    /// A bar on a terminal, and a line in a log.
    fn bar(&self, doing: &'static str, parts: usize) -> Result<ProgressBar> {
        if parts > 1 && !io::stderr().is_terminal() {
            self.output.say(&format!("{doing} {parts} parts"));
        }
        let style = ProgressStyle::with_template("{msg} {bar:40} {pos}/{len} parts")?;
        let bar = ProgressBar::new(parts as u64).with_style(style).with_message(doing);
        let bar = bar.with_finish(ProgressFinish::AndClear);
        bar.tick();
        Ok(bar)
    }
}

fn parse_map(text: &str) -> Result<(Field, String), String> {
    let (field, header) = text.split_once('=').ok_or("write it like 'email=Work Email'")?;
    Ok((field.parse()?, header.trim().to_owned()))
}

fn parts_of(file: &Path) -> Result<Vec<Part>> {
    let (bytes, name) = (read_up_to(file, MOST_BYTES)?, file.display());
    let is_workbook = WORKBOOKS.iter().any(|start| bytes.starts_with(start));
    ensure!(!is_workbook, "{name} is a workbook or an archive: save the sheet as \"CSV UTF-8\"");
    // After a byte-order mark, this reads UTF-16 too.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{name} is not UTF-8 text: save it as \"CSV UTF-8\"");
    let parts = import::split(&text).with_context(|| format!("cannot import {name}"))?;
    ensure!(parts.len() <= MOST_PARTS, "{name} needs over {MOST_PARTS} calls: cut it in two");
    Ok(parts)
}

fn repeats(
    part: &Part,
    arguments: &Arguments<'_>,
    first_lines: &mut HashMap<Address, u64>,
) -> Result<BTreeMap<u64, u64>> {
    let rows = import::read(&part.csv, &arguments.mapping, arguments.country)?.rows.into_iter();
    let repeats = rows.filter_map(|row| {
        let line = row.line + part.line_offset;
        let first = *first_lines.entry(row.lead.ok()?.email).or_insert(line);
        (first != line).then_some((line, first))
    });
    Ok(repeats.collect())
}

/// The header that the person at the terminal chooses, or `""` for none.
fn ask(Question { field, candidates, question }: &Question) -> Result<String> {
    if !io::stdin().is_terminal() {
        // Quoted for a shell, since a header is somebody else's text.
        let option = |name: &String| format!("--map '{field}={}'", name.replace('\'', r"'\''"));
        let none = (*field != Field::Email).then(|| format!("--map {field}= for none"));
        let options: Vec<String> = candidates.iter().map(option).chain(none).collect();
        bail!("{question} Nobody is at a terminal to ask: add {}", options.join(" or "));
    }
    eprintln!("{}", visible(question));
    for (number, name) in (1..).zip(candidates) {
        eprintln!("  {number}. {}", visible(name));
    }
    eprintln!("  0. None");
    loop {
        eprint!("Number: ");
        let mut answer = String::new();
        ensure!(io::stdin().read_line(&mut answer)? > 0, "nothing was done");
        match answer.trim().parse::<usize>() {
            Ok(0) if *field == Field::Email => bail!("nothing was done: an import needs addresses"),
            Ok(0) => return Ok(String::new()),
            Ok(number) if number <= candidates.len() => return Ok(candidates[number - 1].clone()),
            _ => {}
        }
    }
}

fn interrupted(error: anyhow::Error, done: &[Report], parts: usize) -> anyhow::Error {
    error.context(format!(
        "part {} of {parts} failed after {} people were imported. It is safe to run the command \
         again, as it skips those already in the campaign. The cause",
        done.len() + 1,
        done.iter().map(|report| report.accepted).sum::<u64>()
    ))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_is_read_up_to_64_mib() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        // It is refused as soon as it is read, which spares parsing it.
        file.write_all(WORKBOOKS[0]).unwrap();
        for (bytes, words) in [(64 << 20, "is a workbook"), ((64 << 20) + 1, "over the limit")] {
            file.as_file().set_len(bytes).unwrap();
            let refusal = parts_of(file.path()).err().unwrap().to_string();
            assert!(refusal.contains(words), "{refusal}");
        }
    }
}
