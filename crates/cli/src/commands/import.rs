//! `neutron import`.

use std::{
    collections::BTreeMap,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use neutron_author::files::read_up_to;
use neutron_protocol::{
    call::{CallRequest, CallResult, Target},
    limits::MIB,
    text::one_line,
};
use revenue_formats::{
    Country,
    import::{self, Change, Choices, Field, Job, Part, Question, Report, Skipped, workbook},
};

use super::call::Acting;
use crate::{
    kernel::Kernel,
    output::{Output, confirm, table, visible},
};

const MOST_BYTES: u64 = 64 * MIB as u64;
const LINES_OF_ONE_REASON: usize = 50;

#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  neutron import leads.csv --campaign spring --dry-run
  neutron import leads.csv --campaign spring --country US --map 'email=Work Email'"#)]
pub struct Import {
    /// A CSV or .xlsx file with a column of email addresses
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
    /// The workbook's sheet, if several hold addresses
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Also update those who are in the campaign already. A blank cell changes nothing
    #[arg(long)]
    update: bool,
    /// A column not to keep as a field; repeatable
    #[arg(long, value_name = "HEADER")]
    leave_out: Vec<String>,
    /// Do not ask before writing
    #[arg(long, short)]
    yes: bool,
    /// Preview, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    acting: Acting,
}

impl Import {
    pub async fn run(self, kernel: &Kernel, output: Output) -> Result<()> {
        let choices = Choices {
            campaign: self.campaign.clone(),
            filename: one_line(&self.file.file_name().unwrap_or_default().to_string_lossy(), 200),
            mapping: self.map.iter().cloned().collect(),
            country: self.country.as_ref().map(|country| country.as_str().into()),
            update: self.update,
            leave_out: self.leave_out.clone(),
            ..Choices::default()
        };
        let job = Job::new(parts_of(&self.file, self.sheet.as_deref())?, choices);
        let mut job = job.with_context(|| format!("cannot import {}", self.file.display()))?;
        let preview = loop {
            self.drive(&mut job, "Previewing", kernel, output).await?;
            let report = job.report();
            let Some(question) = report.questions.first() else { break report };
            job.choose(question.field, ask(question)?);
        };
        if self.dry_run || !preview.writes() {
            let preview = Report { dry_run: self.dry_run, ..preview };
            return output.print(&preview, || describe(&preview) + "\nNothing was written.");
        }
        if self.yes {
            output.say(&describe(&preview));
        } else {
            confirm(&(describe(&preview) + "\n"), &format!("Import them into {}?", self.campaign))?;
        }
        job.confirm();
        self.drive(&mut job, "Importing", kernel, output).await.with_context(|| {
            let ((done, parts), imported) = (job.progress(), job.report().accepted);
            format!(
                "part {} of {parts} failed after {imported} people were imported. It is safe to run \
                 the command again, as it skips those already in the campaign. The cause",
                done + 1,
            )
        })?;
        let written = job.report();
        output.print(&written, || {
            // The campaign may have changed since the preview.
            let is_new = |row: &&Skipped| {
                preview.skipped.binary_search_by_key(&row.line, |shown| shown.line).is_err()
            };
            let skipped = skipped_lines(written.skipped.iter().filter(is_new));
            let suppressed = counted("Added to the do-not-contact list", written.suppressed);
            let (Report { accepted, rows, .. }, campaign) = (&written, &self.campaign);
            let updated = counted("Updated", written.updated);
            format!(
                "{skipped}{suppressed}{updated}Imported {accepted} of {rows} rows into {campaign}."
            )
        })
    }

    /// Makes the job's calls, with a bar on a terminal and a line in a log.
    async fn drive(
        &self,
        job: &mut Job,
        doing: &'static str,
        kernel: &Kernel,
        output: Output,
    ) -> Result<()> {
        let (_, parts) = job.progress();
        if parts > 1 && !io::stderr().is_terminal() {
            output.say(&format!("{doing} {parts} parts"));
        }
        let style = ProgressStyle::with_template("{msg} {bar:40} {pos}/{len} parts")?;
        let bar = ProgressBar::new(parts as u64).with_style(style).with_message(doing);
        let bar = bar.with_finish(ProgressFinish::AndClear);
        while let Some(arguments) = job.next_call() {
            bar.set_position(job.progress().0 as u64);
            let request = CallRequest {
                credential: self.acting.clone().credential(),
                ..CallRequest::new(Target::Tool("people_import".into()), arguments.to_string())
            };
            let CallResult { json, .. } = kernel.update("call", (request,)).await?;
            job.answer(serde_json::from_str(&json)?)?;
        }
        Ok(())
    }
}

fn describe(report: &Report) -> String {
    let columns = report.mapping.iter().map(|(field, name)| [field.to_string(), name.clone()]);
    let mut text = table(["FIELD", "COLUMN"], columns) + "\n";
    let kept = report.fields.iter().map(|(header, name)| format!("{header} as {{{{{name}}}}}"));
    for (label, headers) in [
        ("Read for opt-outs", report.marks.clone()),
        ("Kept as fields", kept.collect()),
        (
            "Cells of over 1,000 characters are left out of",
            report.overlong.iter().cloned().collect(),
        ),
        ("Ignored columns", report.ignored.clone()),
    ] {
        text.extend((!headers.is_empty()).then(|| format!("{label}: {}\n", headers.join(", "))));
    }
    text += &skipped_lines(report.skipped.iter());
    for Change { email, field, from, to } in report.changes.iter().take(LINES_OF_ONE_REASON) {
        let [from, to] = [from.as_deref().unwrap_or("(empty)"), to].map(|it| one_line(it, 60));
        text += &format!("{email}, {field}: {from} → {to}\n");
    }
    text += &counted("To be updated", report.updated);
    text += &counted("To be added to the do-not-contact list", report.suppressed);
    text += &counted("With a record of consent", report.with_consent);
    visible(&format!("{text}{} of {} rows can be imported.", report.accepted, report.rows))
}

fn counted(label: &str, count: u64) -> String {
    if count > 0 { format!("{label}: {count}\n") } else { String::new() }
}

/// A file that is imported again would otherwise bury its few real faults.
fn skipped_lines<'a>(rows: impl Iterator<Item = &'a Skipped>) -> String {
    let (mut text, mut counts) = (String::new(), BTreeMap::<String, usize>::new());
    for row in rows {
        let count = counts.entry(visible(&row.reason)).or_default();
        *count += 1;
        if *count <= LINES_OF_ONE_REASON {
            text += &format!("Skipped line {}: {}\n", row.line, visible(&row.reason));
        }
    }
    let cut = counts.iter().filter(|(_, count)| **count > LINES_OF_ONE_REASON);
    text.extend(cut.map(|(why, count)| {
        format!("Skipped {} more, which --json lists: {why}\n", count - LINES_OF_ONE_REASON)
    }));
    text
}

fn parse_map(text: &str) -> Result<(Field, String), String> {
    let (field, header) = text.split_once('=').ok_or("write it like 'email=Work Email'")?;
    Ok((field.parse()?, header.trim().to_owned()))
}

fn parts_of(file: &Path, sheet: Option<&str>) -> Result<Vec<Part>> {
    let (bytes, name) = (read_up_to(file, MOST_BYTES)?, file.display());
    if workbook::is_workbook(&bytes) {
        let parts = sheet_of(&bytes, sheet).and_then(|csv| Ok(import::split(&csv)?));
        return parts.with_context(|| format!("cannot import {name}"));
    }
    // After a byte-order mark, this reads UTF-16 too.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{name} is not UTF-8 text: save it as \"CSV UTF-8\"");
    import::split(&text).with_context(|| format!("cannot import {name}"))
}

fn sheet_of(file: &[u8], wanted: Option<&str>) -> Result<String> {
    let mut sheets = workbook::sheets(file)?;
    let names = Vec::from_iter(sheets.iter().map(|it| format!("{:?}", it.name))).join(", ");
    sheets.retain(|it| {
        wanted.is_none_or(|name| it.name.trim().to_lowercase() == name.trim().to_lowercase())
    });
    ensure!(sheets.len() == 1, "the sheets with addresses are {names}: name one with --sheet");
    Ok(sheets.remove(0).csv)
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

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_is_read_up_to_64_mib() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        // It is refused as soon as it is read, which spares parsing it.
        file.write_all(b"PK\x03\x04").unwrap();
        for (bytes, words) in [(64 << 20, "damaged workbook"), ((64 << 20) + 1, "over the limit")] {
            file.as_file().set_len(bytes).unwrap();
            let refusal = format!("{:#}", parts_of(file.path(), None).err().unwrap());
            assert!(refusal.contains(words), "{refusal}");
        }
    }
}
