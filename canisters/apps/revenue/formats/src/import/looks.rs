//! What calamine does not tell of a workbook's cells: their number formats, and which are hidden.

use std::{
    collections::BTreeMap,
    io::{BufReader, Cursor},
    iter,
};

use quick_xml::{
    Reader, escape,
    events::{BytesStart, Event},
};
use ssfmt::NumberFormat;
use zip::ZipArchive;

/// Excel's own.
const MOST_STYLES: usize = 65_490;
const LONGEST_FORMAT: usize = 255;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub struct Looks<'a> {
    archive: Archive<'a>,
    /// By style.
    formats: Vec<Option<NumberFormat>>,
}

#[derive(Default)]
pub struct Look<'a> {
    pub format: Option<&'a NumberFormat>,
    pub is_in_hidden_row: bool,
}

impl<'a> Looks<'a> {
    pub fn new(mut archive: Archive<'a>) -> Self {
        Self { formats: formats(&mut archive), archive }
    }

    /// One for each cell of the sheet, in the file's order.
    pub fn of(&mut self, sheet: &str) -> impl Iterator<Item = Look<'_>> {
        let path = path_of(&mut self.archive, sheet).unwrap_or_default();
        let (formats, mut is_in_hidden_row) = (&self.formats, false);
        elements(&mut self.archive, &path).filter_map(move |it| {
            if it.is("row") {
                is_in_hidden_row = matches!(it.get("hidden").as_deref(), Some("1" | "true"));
            }
            let format = || formats.get(it.get("s")?.parse::<usize>().ok()?)?.as_ref();
            it.is("c").then(|| Look { format: format(), is_in_hidden_row })
        })
    }
}

/// Only those that add to a number's digits. One with an exponent would drop some.
fn formats(archive: &mut Archive) -> Vec<Option<NumberFormat>> {
    let mut all = elements(archive, "xl/styles.xml");
    let own = all.by_ref().take_while(|it| !it.is("cellXfs"));
    let own = own.filter_map(|it| it.get("numFmtId").zip(it.get("formatCode")));
    let own = BTreeMap::from_iter(own.take(MOST_STYLES));
    let format = |style: Element| {
        let id = style.get("numFmtId")?;
        let usual = || ssfmt::format_code_from_id(id.parse().ok()?);
        let code = own.get(&id).map(String::as_str).or_else(usual)?;
        let shows_digits = code.contains(['0', '#']) && !code.contains("E+");
        NumberFormat::parse(Some(code).filter(|it| shows_digits && it.len() <= LONGEST_FORMAT)?)
            .ok()
    };
    all.filter(|it| it.is("xf")).take(MOST_STYLES).map(format).collect()
}

fn path_of(archive: &mut Archive, sheet: &str) -> Option<String> {
    let is_it = |it: &Element| it.is("sheet") && it.get("name").as_deref() == Some(sheet);
    let id = elements(archive, "xl/workbook.xml").find(is_it)?.get("id");
    let mut links = elements(archive, "xl/_rels/workbook.xml.rels");
    let target = links.find(|it| it.get("Id") == id)?.get("Target")?;
    Some(target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), Into::into))
}

struct Element(BytesStart<'static>);

impl Element {
    fn is(&self, name: &str) -> bool {
        self.0.local_name().as_ref() == name.as_bytes()
    }

    fn get(&self, name: &str) -> Option<String> {
        let mut attributes = self.0.attributes().flatten();
        let value = attributes.find(|it| it.key.local_name().as_ref() == name.as_bytes())?.value;
        Some(escape::unescape(str::from_utf8(&value).ok()?).ok()?.into())
    }
}

/// It ends at any damage, which calamine reports.
fn elements<'a, 'file>(
    archive: &'a mut Archive<'file>,
    path: &str,
) -> impl Iterator<Item = Element> + use<'a, 'file> {
    let mut reader = archive.by_name(path).ok().map(BufReader::new).map(Reader::from_reader);
    let mut buffer = Vec::new();
    iter::from_fn(move || {
        loop {
            buffer.clear();
            match reader.as_mut()?.read_event_into(&mut buffer).ok()? {
                Event::Start(it) | Event::Empty(it) => return Some(Element(it.into_owned())),
                Event::Eof => return None,
                _ => {}
            }
        }
    })
}
