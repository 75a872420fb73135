//! Deciding which columns of a do-not-contact list hold those who are not to be contacted.

use super::{Field, Headers, Mapping, is_domain};
use crate::import::{
    self, Question, Unreadable,
    columns::{choice, column_named},
    marks::{Kind, Mark, Marks, is_willing},
    records::Record,
    table::Table,
    words::Words,
};

/// A header of these words alone, and numbers, is over the person's own address.
#[rustfmt::skip]
const ADDRESS: &[&str] = &[
    "e", "email", "emails", "mail", "mails", "address", "addresses", "adresse", "adres", "courriel",
    "correo", "electronico", "post", "value", "recipient", "recipients", "to", "empfanger",
    "destinataire", "destinatario", "ontvanger", "modtager", "dnc", "or", "domain", "person",
    "contact", "lead", "subscriber", "work", "business", "home", "personal", "private", "privat",
    "other", "primary", "secondary", "second", "alternate", "alternative", "additional",
    "unsubscribed", "blocked", "suppressed", "bounced",
];
#[rustfmt::skip]
const DOMAIN: &[&str] = &[
    "domain", "domains", "domaine", "dominio", "domein", "domaene", "website", "web", "site", "url",
    "company", "organization", "organisation", "account", "email", "name", "blocked", "excluded",
];
#[rustfmt::skip]
const DOMAIN_NOUNS: &[&str] = &[
    "domain", "domains", "domaine", "dominio", "domein", "domaene", "website",
];
/// A header with one of these is over the address of one of us.
#[rustfmt::skip]
const OURS: &[&str] = &[
    "owner", "by", "rep", "assigned", "assignee", "agent", "seller", "salesperson", "sdr",
    "inhaber", "besitzer", "proprietaire", "propietario", "eigenaar", "ejer",
];
/// Beside a recipient these are ours too. Alone, they may be those who wrote to opt out.
#[rustfmt::skip]
const SENDERS: &[&str] = &[
    "sender", "sending", "from", "replyto", "mailbox", "absender", "expediteur", "remitente",
    "afzender", "afsender",
];
/// Keys that show a row to be the header, besides those of a lead's address and website.
#[rustfmt::skip]
const HEADERS: &[&str] = &[
    "value", "address", "recipient", "recipients", "domains", "emaildomain", "emailordomain", "dnc",
    "domaine", "dominio", "domein", "domaene",
];

pub fn is_header(key: &str) -> bool {
    let fields = [import::Field::Email, import::Field::Website];
    HEADERS.contains(&key) || fields.iter().any(|field| field.rank(key).is_some())
}

pub struct Columns {
    pub email: Vec<usize>,
    pub domain: Vec<usize>,
    /// Those of the person's own addresses that a mapping leaves out.
    pub declined: Vec<usize>,
    marks: Marks,
}

impl Columns {
    /// Follows `mapping`, then the headers and cells, and asks about what is still open.
    pub fn choose(
        table: &Table,
        mapping: &Mapping,
        is_plain: bool,
    ) -> Result<(Self, Vec<Question<Field>>), Unreadable> {
        let named = |field: &str, headers: &Option<Headers>| -> Result<Option<Vec<usize>>, _> {
            let all =
                |it: &Headers| it.iter().map(|name| column_named(table, field, name)).collect();
            headers.as_ref().map(all).transpose()
        };
        let headers: Vec<Words> = table.names.iter().map(|name| Words::new(name)).collect();
        let is_over_domains = |at: &usize| {
            let header = &headers[*at];
            (is_made_of(header, DOMAIN) && header.have(DOMAIN_NOUNS))
                || import::Field::Website.rank(header.key()).is_some()
        };
        let is_over_addresses = |at: &usize| {
            let header = &headers[*at];
            import::Field::Email.rank(header.key()).is_some()
                || (is_made_of(header, ADDRESS) && !is_over_domains(at))
        };
        // `Address` may be a street, and `Contact` a name.
        let with_values = table.columns_with(|_, cell| super::is_value(cell));
        let own: Vec<usize> = (table.columns().filter(is_over_addresses))
            .filter(|at| {
                with_values.contains(at) || import::Field::Email.rank(headers[*at].key()).is_some()
            })
            .collect();
        let sites: Vec<usize> = table.columns().filter(is_over_domains).collect();

        let mut questions = Vec::new();
        let mut settle = |field, known: &[usize], unknown: Vec<usize>| {
            let all = [known, &unknown].concat();
            let is_open =
                !is_plain && !unknown.is_empty() && (all.len() > 1 || headers[all[0]].have(OURS));
            if is_open {
                questions.push(question(table, field, &all));
            }
            if is_open { known.to_vec() } else { all }
        };
        let is_unknown = |at: &usize| {
            let is_ours = (headers[*at].have(OURS) && !(own.is_empty() && sites.is_empty()))
                || (headers[*at].have(SENDERS) && !own.is_empty());
            !own.contains(at) && !sites.contains(at) && !is_ours
        };
        let email = named("email", &mapping.email)?.unwrap_or_else(|| {
            settle(
                Field::Email,
                &own,
                table.with_addresses().into_iter().filter(is_unknown).collect(),
            )
        });
        let mut domain = named("domain", &mapping.domain)?.unwrap_or_else(|| {
            // With nothing else to read, a column of domains under any header is the list.
            let mut unknown = Vec::new();
            if (email.is_empty() || is_plain) && sites.is_empty() {
                unknown = table.columns_with(|at, cell| !own.contains(&at) && is_domain(cell));
            }
            settle(Field::Domain, &sites, unknown)
        });
        domain.retain(|at| !email.contains(at));

        let marks = match named("opt_out", &mapping.opt_out)? {
            Some(columns) => {
                let mut marks = Marks(Vec::new());
                for at in columns {
                    let kind = Kind::of(&table.names[at]).filter(|kind| *kind != Kind::Other);
                    marks.set(at, kind.unwrap_or(Kind::Flag(Mark::OptedOut)));
                }
                marks
            }
            None => {
                let free = table.columns().filter(|at| !email.contains(at) && !domain.contains(at));
                let dividing = dividing(table, Marks::find(table, free));
                if !dividing.is_empty() {
                    questions.push(question(table, Field::OptOut, &dividing));
                }
                Marks(Vec::new())
            }
        };
        let declined = own.into_iter().filter(|at| !email.contains(at)).collect();
        Ok((Self { email, domain, declined, marks }, questions))
    }

    pub fn lists(&self, record: &Record) -> bool {
        self.marks.0.is_empty()
            || self.marks.of(record).is_some_and(|(mark, _)| mark != Mark::Unreadable)
    }

    pub fn mapping(&self, table: &Table) -> Mapping {
        let [email, domain, opt_out] =
            self.used().map(|columns| Some(Headers::Several(table.headers(columns))));
        Mapping { email, domain, opt_out }
    }

    pub fn ignored(&self, table: &Table) -> Vec<String> {
        let used = self.used().concat();
        table.headers(table.columns().filter(|at| !used.contains(at)))
    }

    fn used(&self) -> [Vec<usize>; 3] {
        [self.email.clone(), self.domain.clone(), self.marks.0.iter().map(|(at, _)| *at).collect()]
    }
}

/// The columns by which some rows did not opt out, as in an export of all of a tool's contacts.
fn dividing(table: &Table, mut marks: Marks) -> Vec<usize> {
    marks.0.retain(|(_, kind)| matches!(kind, Kind::Flag(_) | Kind::Subscribed | Kind::Status));
    let unmarked: Vec<&Record> =
        table.records.iter().filter(|row| marks.of(row).is_none()).collect();
    let divides = |&&(at, kind): &&(usize, Kind)| match kind {
        Kind::Status => unmarked.iter().any(|row| is_willing(row.cell(at))),
        _ => !unmarked.is_empty() && table.records.iter().any(|row| !row.cell(at).is_empty()),
    };
    marks.0.iter().filter(divides).map(|(at, _)| *at).collect()
}

fn is_made_of(header: &Words, terms: &[&str]) -> bool {
    header.each().next().is_some_and(|first| terms.contains(&first))
        && header.each().all(|word| terms.contains(&word) || word.starts_with(char::is_numeric))
}

fn question(table: &Table, field: Field, columns: &[usize]) -> Question<Field> {
    let candidates = table.headers(columns.iter().copied());
    let choice = choice(&candidates);
    let question = match field {
        Field::Email => format!("Which columns hold the addresses to list: {choice}?"),
        Field::Domain => format!("Which columns hold the domains to list: {choice}?"),
        Field::OptOut => format!(
            "Not every row is marked under {choice}. Are only the marked ones to be listed?"
        ),
    };
    Question { field, candidates, question }
}
