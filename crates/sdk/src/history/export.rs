//! All of the app's data, a page at a time.

use neutron_protocol::history::{ExportPage, ExportRequest};

use crate::{
    Code, Result,
    store::{raw, tables},
};

/// Within a reply, even if every byte is escaped and the last record is the largest.
const PAGE_BYTES: usize = 400_000;

pub fn page(ExportRequest { table, cursor }: ExportRequest) -> Result<ExportPage> {
    let mut all = tables::all()
        .into_iter()
        .filter_map(|it| Some((it.memory, (it.data?.plural)(), it.data?.schema)));
    let Some(wanted) = table else {
        let tables = all.map(|(_, name, schema)| (name, schema().to_string())).collect();
        return Ok(ExportPage { tables, ..ExportPage::default() });
    };
    let found = all.find(|(_, name, _)| *name == wanted);
    let (memory, ..) = found.ok_or_else(|| Code::NotFound.because("the app has no such table"))?;
    let mut page = ExportPage::default();
    for entry in raw::table(memory).range(cursor.unwrap_or_default()..) {
        if page.records.len() > PAGE_BYTES {
            page.next = Some(entry.key().clone());
            break;
        }
        page.records.extend([&String::from_utf8_lossy(&entry.value()), "\n"]);
    }
    Ok(page)
}
