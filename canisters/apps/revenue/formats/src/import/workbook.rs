//! An Excel workbook's sheets, as CSV in which a line is a row.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use serde::Serialize;
use ssfmt::{FormatOptions, NumberFormat};
use zip::{ZipArchive, read::ZipFile};

use super::{Unreadable, looks::Looks, table::MOST_COLUMNS};

/// How a ZIP archive begins, and how `.xls` and a workbook with a password do.
const BEGINNINGS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
const MOST_UNPACKED_BYTES: u128 = 512 << 20;
const MOST_CSV_BYTES: usize = 64 << 20;
/// Excel's own.
const MOST_ROWS: u32 = 1 << 20;
const ADVICE: &str = "save the sheet as \"CSV UTF-8\"";

#[derive(Debug, Serialize)]
pub struct Sheet {
    pub name: String,
    pub csv: String,
}

pub fn is_workbook(file: &[u8]) -> bool {
    BEGINNINGS.iter().any(|start| file.starts_with(start))
}

/// The visible sheets that hold an address or, if none does, all that hold anything. There is at least one.
pub fn sheets(file: &[u8]) -> Result<Vec<Sheet>, Unreadable> {
    let mut archive = ZipArchive::new(Cursor::new(file));
    if archive.as_mut().is_ok_and(may_be_huge) {
        return Err(too_large());
    }
    let mut book = Xlsx::new(Cursor::new(file)).map_err(unreadable)?;
    let mut looks = Looks::new(archive.map_err(|it| unreadable(it.into()))?);
    let shown = book.sheets_metadata().iter();
    let shown =
        shown.filter(|it| it.typ == SheetType::WorkSheet && it.visible == SheetVisible::Visible);
    let (mut sheets, mut room) = (Vec::new(), MOST_CSV_BYTES);
    for name in Vec::from_iter(shown.map(|it| it.name.clone())) {
        let csv = csv_of(&mut book, &mut looks, &name, room)?;
        room = room.saturating_sub(csv.len());
        sheets.extend((!csv.is_empty()).then_some(Sheet { name, csv }));
    }
    if sheets.iter().any(|it| it.csv.contains('@')) {
        sheets.retain(|it| it.csv.contains('@'));
    }
    match sheets.is_empty() {
        true => {
            Err(Unreadable::Invalid("the workbook is empty: export it again, with its rows".into()))
        }
        false => Ok(sheets),
    }
}

/// An entry may unpack to more than it says.
fn may_be_huge(archive: &mut ZipArchive<Cursor<&[u8]>>) -> bool {
    let overflows = |entry: ZipFile<_>| {
        let size = entry.size();
        io::copy(&mut entry.take(size.saturating_add(1)), &mut io::sink()).is_ok_and(|it| it > size)
    };
    let said = (0..archive.len()).filter_map(|at| Some(archive.by_index_raw(at).ok()?.size()));
    said.map(u128::from).sum::<u128>() > MOST_UNPACKED_BYTES
        || (0..archive.len()).any(|at| archive.by_index(at).is_ok_and(overflows))
}

fn csv_of(
    book: &mut Xlsx<Cursor<&[u8]>>,
    looks: &mut Looks,
    sheet: &str,
    room: usize,
) -> Result<String, Unreadable> {
    let mut cells = book.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let mut looks = looks.of(sheet);
    let (mut csv, mut row, mut column) = (String::new(), 0, 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let ((its_row, its_column), look) = (cell.get_position(), looks.next().unwrap_or_default());
        let text = text_of(cell.get_value(), look.format);
        // They may be people who were filtered out, or opt-outs that must not be lost.
        if look.is_in_hidden_row && text.contains('@') {
            return Err(Unreadable::Invalid(format!(
                "row {} of the sheet {sheet} is hidden, as by a filter: show all rows, and delete those that you do not want",
                its_row.saturating_add(1)
            )));
        }
        if text.is_empty() {
            continue;
        }
        if its_row >= MOST_ROWS || its_column as usize >= MOST_COLUMNS || csv.len() > room {
            return Err(too_large());
        }
        if its_row > row {
            csv += &"\n".repeat((its_row - row) as usize);
            (row, column) = (its_row, 0);
        }
        csv += &",".repeat(its_column.saturating_sub(column) as usize);
        csv += &format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n', '\0'], " "));
        column = its_column;
    }
    Ok(csv)
}

fn text_of(cell: &DataRef, format: Option<&NumberFormat>) -> String {
    match cell {
        DataRef::Empty | DataRef::Error(_) => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => match format {
            Some(format) => format.format(*number, &FormatOptions::default()).trim().into(),
            // To the fifteen digits that Excel shows.
            None => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        },
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (_, _, _, hour, minute, ..) if time.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
            (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
        },
    }
}

fn unreadable(fault: XlsxError) -> Unreadable {
    Unreadable::Invalid(match fault {
        XlsxError::Password => "the workbook has a password: save a copy without one".into(),
        _ => format!("it is a damaged workbook, or another kind than .xlsx: {ADVICE}"),
    })
}

fn too_large() -> Unreadable {
    Unreadable::TooLarge(format!(
        "the workbook has over {MOST_COLUMNS} columns or 64 MiB of text: cut it in two"
    ))
}
