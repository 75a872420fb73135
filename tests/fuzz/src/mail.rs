//! The Revenue Engine's readers of files, mail and DNS.

use std::{
    collections::BTreeMap,
    pin::pin,
    task::{Context, Waker},
};

use revenue_formats::{
    Address, Domain, Lead,
    dns::{Answer, RecordType, Resolver, Route, dkim, dmarc, spf},
    export,
    import::{self, Mapping, list},
    message::Message,
    reply::Reply,
};
use serde_json::json;

use crate::texts;

fn read_leads(csv: &str) -> Option<Vec<Lead>> {
    let sheet = import::read(csv, &Mapping::default(), None).ok()?;
    Some(sheet.rows.into_iter().filter_map(|row| row.lead.ok()).collect())
}

/// What is exported imports again unchanged.
pub fn leads(input: &[u8]) -> bool {
    let csv = String::from_utf8_lossy(input);
    let _ = (import::split(&csv), list::read(&csv, &list::Mapping::default()));
    let _ = import::read(&csv, &Mapping::default(), "US".parse().ok().as_ref());
    let Some(leads) = read_leads(&csv).filter(|leads| !leads.is_empty()) else { return false };
    let exported = export::write(
        leads.iter().map(|lead| export::Row {
            lead: lead.clone(),
            standing: ["spring", "FOUND", "UNKNOWN"].map(String::from),
            opted_out: false,
            consent: None,
        }),
        &leads.iter().flat_map(|lead| lead.fields.keys().cloned()).collect(),
    );
    assert_eq!(read_leads(&exported), Some(leads));
    true
}

pub fn lead_files() -> Vec<Vec<u8>> {
    texts(&[
        "Email,First Name,Last Name,Company,Title,Website,Country\na@b.example,Ann,\"O'Neil, Jr\",=1+1,CEO,b.example,IE\n",
        "\u{feff}sep=;\r\nE-Mail;Name;Firma;LinkedIn\r\nAnn <ann@bücher.example>;Ann Lee;\"A \"\"B\"\"\";linkedin.com/in/a\r\n",
        "name\twork email\tcountry\nLee, Ann\tmailto:ANN@firm.example\tUnited Kingdom\n",
        "Email,Name,Opt out,Status,Location\na@b.example,\"Dr. Lee, Ann\",no,New,\"Bonn, Germany\"\nc@b.example,N/A,1.3.2026,Bounced,\n",
        "ann@firm.example\nbo@firm.example\n",
    ])
}

/// Any text is read, with a short first line and no return in the past.
fn read_reply(header: &str, subject: &str, body: &str) {
    let headers = &BTreeMap::from([("auto-submitted".into(), header.into())]);
    let received_on = "2027-01-04".parse().unwrap();
    for sent in [&[][..], &[subject.into(), body.into()]] {
        let read = Reply { subject, body, headers, sent, received_on }.read();
        assert!(read.first_line.chars().count() <= 160);
        assert!(read.returns_on.is_none_or(|day| day >= received_on));
    }
}

/// The input is an address, a name, a subject and a body. No text adds a header or a long line.
pub fn letter(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let mut fields = text.splitn(4, '|');
    let [address, name, subject, body] = [(); 4].map(|()| fields.next().unwrap_or_default());
    read_reply(name, subject, body);
    if let Ok(domain) = address.parse::<Domain>() {
        assert_eq!(domain.as_str().parse().ok(), Some(domain.clone()));
        let _ = Address::guesses(name, &domain);
    }
    let Ok(to) = address.parse::<Address>() else { return false };
    assert_eq!(to.as_str().parse().ok(), Some(to.clone()));

    let write = |name, subject, body| {
        let (from_name, to_name, from, to) = (name, name, &to, &to);
        Message {
            id: "1",
            from_name,
            from,
            to_name,
            to,
            subject,
            body,
            date_ms: 0,
            thread: &[],
            unsubscribe_url: None,
        }
        .to_rfc5322()
    };
    let header_names = |message: &str| -> Vec<String> {
        let head = message.split("\r\n").take_while(|line| !line.is_empty());
        let firsts = head.filter(|line| !line.starts_with([' ', '\t']));
        firsts.map(|line| line.split(':').next().unwrap().to_owned()).collect()
    };
    let message = write(name, subject, body);
    assert_eq!(header_names(&message), header_names(&write("Ann", "Hello", "Text")));
    let is_sound = |line: &str| line.len() <= 998 && !line.contains(['\r', '\n', '\0']);
    assert!(message.is_ascii() && message.split("\r\n").all(is_sound), "{message}");
    true
}

pub fn letters() -> Vec<Vec<u8>> {
    texts(&[
        "ann@firm.example|Ann Lée|Re: Stock|Please remove me.\n\nOn Monday, Sales wrote:\n> Shall we talk?",
        "A.B+c@bücher.example|\"Lee, Ann\"|Automatic reply: away|I am out of office until 3 May.\n-- \nAnn",
        "firm.example|Ann van der Lee||",
    ])
}

/// Each name has one record of each type, with this text.
struct Zone<'a>(&'a str);

impl Resolver for Zone<'_> {
    type Failure = String;

    async fn ask(&self, _: &str, wanted: RecordType) -> Result<Answer, String> {
        let reply = json!({"Status": 0, "Answer": [{"type": wanted as u16, "data": self.0}]});
        Answer::read(200, reply.to_string().as_bytes())
    }
}

pub fn dns(input: &[u8]) -> bool {
    let _ = Answer::read(200, input);
    let (text, domain) = (String::from_utf8_lossy(input), "firm.example".parse().unwrap());
    let zone = Zone(&text);
    let all = async {
        spf::read("firm.example".into(), &zone).await?;
        dkim::read(dkim::name("key", &domain), &zone).await?;
        dmarc::read(&domain, &zone).await?;
        Route::of("firm.example", &zone).await
    };
    let ended = pin!(all).poll(&mut Context::from_waker(Waker::noop()));
    matches!(ended, std::task::Poll::Ready(Ok(_)))
}

pub fn records() -> Vec<Vec<u8>> {
    texts(&[
        r#""v=spf1 ip4:192.0.2.0/24 ip6:2001:db8::/32 a:x.example/24 mx " "include:y.example ~all""#,
        r#""v=DKIM1; k=ed25519; p=11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=""#,
        r#""v=DMARC1\059 p=reject; rua=mailto:a@firm.example""#,
        "10 mx.firm.example.",
    ])
}
