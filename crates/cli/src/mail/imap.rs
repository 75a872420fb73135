//! A mailbox's folders. They are only examined, so no mail becomes read.

use anyhow::{Context, Result, bail, ensure};
use async_imap::{
    Authenticator, Client, Session,
    error::Error,
    imap_proto::{AttributeValue, MailboxDatum, NameAttribute, Response, Status},
};
use futures::TryStreamExt;
use jiff::Timestamp;
use neutron_protocol::time::Millis;
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;

use super::{Login, explained, home::Cursor, in_time};
use crate::output::joined;

/// For servers that do not mark their folders.
#[rustfmt::skip]
const NAMES: [(Role, &[&str]); 3] = [
    (Role::Sent, &[
        "sent", "sent items", "sent messages", "sent mail", "gesendet", "gesendete elemente",
        "gesendete objekte", "elementos enviados", "enviados", "verzonden items", "sendt post",
    ]),
    (Role::Incoming, &["junk", "junk email", "junk e-mail", "spam", "bulk", "bulk mail"]),
    (Role::Unread, &["drafts", "outbox"]),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The inbox, or Junk.
    Incoming,
    Sent,
    /// A reply may have been moved here before it was seen.
    Other,
    Unread,
}

#[derive(Clone)]
pub struct Folder {
    pub name: String,
    pub role: Role,
}

pub struct Fetched {
    pub uid: u32,
    pub arrived_at_ms: Option<Millis>,
    pub bytes: Vec<u8>,
}

pub struct Imap {
    session: Session<TlsStream<TcpStream>>,
    pub folders: Vec<Folder>,
}

/// After a refusal the server asks once more, and wants nothing.
struct XOAuth2(String);

impl Authenticator for XOAuth2 {
    type Response = String;

    fn process(&mut self, _: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

impl Imap {
    pub async fn open(login: &mut Login) -> Result<Self> {
        let server = login.account.imap.clone();
        let opened = async {
            let mut imap =
                Self { session: in_time(Self::sign_in(login)).await?, folders: Vec::new() };
            imap.list().await.map(|()| imap)
        };
        opened.await.map_err(explained).with_context(|| format!("cannot read mail at {server}"))
    }

    async fn sign_in(login: &mut Login) -> Result<Session<TlsStream<TcpStream>>> {
        let secret = login.credential().await?;
        let (server, user) = (&login.account.imap, &login.account.user);
        let mut socket = TcpStream::connect((server.host.as_str(), server.port)).await?;
        socket.set_nodelay(true)?;
        if server.starttls {
            let mut plain = Client::new(socket);
            plain.read_response().await?.context("the server closed the connection")?;
            plain.run_command_and_check_ok("STARTTLS", None).await.context("it offers no TLS")?;
            socket = plain.into_inner();
        }
        let mut client =
            Client::new(login.imap_tls.connect(server.host.clone().try_into()?, socket).await?);
        if !server.starttls {
            client.read_response().await?.context("the server closed the connection")?;
        }
        let session = match login.account.oauth {
            Some(_) => {
                let proof = format!("user={user}\x01auth=Bearer {}\x01\x01", secret.expose());
                client.authenticate("XOAUTH2", XOAuth2(proof)).await
            }
            None => client.login(user, secret.expose()).await,
        };
        session.map_err(|(fault, _)| match fault {
            Error::No(answer) if !answer.contains("UNAVAILABLE") => {
                login.refused(words_in(&answer))
            }
            fault => fault.into(),
        })
    }

    pub async fn list(&mut self) -> Result<()> {
        let listing =
            async { self.session.list(None, Some("*")).await?.try_collect::<Vec<_>>().await };
        let role = |it: &async_imap::types::Name| {
            let marked = it.attributes().iter().find_map(|mark| match mark {
                NameAttribute::NoSelect | NameAttribute::Drafts => Some(Role::Unread),
                NameAttribute::Sent => Some(Role::Sent),
                NameAttribute::Junk => Some(Role::Incoming),
                _ => None,
            });
            let name = it.name().to_lowercase();
            let name = name.strip_prefix("inbox").and_then(|it| it.get(1..)).unwrap_or(&name);
            marked.or_else(|| Some(NAMES.iter().find(|(_, names)| names.contains(&name))?.0))
        };
        self.folders = vec![Folder { name: "INBOX".into(), role: Role::Incoming }];
        for listed in
            in_time(listing).await?.iter().filter(|it| !it.name().eq_ignore_ascii_case("inbox"))
        {
            self.folders.push(Folder {
                name: listed.name().into(),
                role: role(listed).unwrap_or(Role::Other),
            });
        }
        self.folders.retain(|it| it.role != Role::Unread);
        Ok(())
    }

    /// Where the folder ends now. None for one of the others that may not be read.
    pub async fn end_of(&mut self, folder: &Folder) -> Result<Option<Cursor>> {
        let status = match in_time(self.session.status(&folder.name, "(UIDNEXT UIDVALIDITY)")).await
        {
            Err(no)
                if folder.role == Role::Other
                    && matches!(no.downcast_ref(), Some(Error::No(_))) =>
            {
                return Ok(None);
            }
            status => status?,
        };
        let (uid_validity, next_uid) = status
            .uid_validity
            .zip(status.uid_next)
            .context("the connection to the mailbox was lost")?;
        Ok(Some(Cursor { uid_validity, next_uid }))
    }

    /// Opens the folder, and gives in order its mail after `cursor` or, if that is void, from a day on.
    pub async fn examine(
        &mut self,
        folder: &Folder,
        cursor: Option<Cursor>,
        since: Millis,
    ) -> Result<Vec<u32>> {
        in_time(self.session.examine(&folder.name)).await?;
        let day = Timestamp::from_millisecond(since as i64)?.strftime("%d-%b-%Y");
        let search = cursor.map_or(format!("SINCE {day}"), |it| format!("UID {}:*", it.next_uid));
        let command = format!("UID SEARCH {search}");
        let found = self.ask(&command, |response| match response {
            Response::MailboxData(MailboxDatum::Search(uids)) => Some(uids.clone()),
            _ => None,
        });
        let mut uids = found.await?.concat();
        // A range that begins past the end still has the last mail.
        uids.retain(|uid| cursor.is_none_or(|it| *uid >= it.next_uid));
        uids.sort_unstable();
        Ok(uids)
    }

    pub async fn headers(&mut self, uids: &[u32]) -> Result<Vec<Fetched>> {
        self.fetch(&joined(uids), "INTERNALDATE BODY.PEEK[HEADER]").await
    }

    /// Its first bytes. None if it has been deleted meanwhile.
    pub async fn message(&mut self, uid: u32, most: usize) -> Result<Option<Vec<u8>>> {
        let fetched = self.fetch(&uid.to_string(), &format!("BODY.PEEK[]<0.{most}>")).await?;
        Ok(fetched.into_iter().find(|it| it.uid == uid).map(|it| it.bytes))
    }

    async fn fetch(&mut self, uids: &str, items: &str) -> Result<Vec<Fetched>> {
        let read = |response: &Response| {
            let Response::Fetch(_, values) = response else { return None };
            let (mut uid, mut arrived_at_ms, mut bytes) = (None, None, None);
            for value in values {
                match value {
                    AttributeValue::Uid(it) => uid = Some(*it),
                    AttributeValue::InternalDate(it) => {
                        let time = Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", it.trim());
                        arrived_at_ms =
                            time.ok().and_then(|it| it.as_millisecond().try_into().ok());
                    }
                    AttributeValue::BodySection { data, .. } => {
                        bytes = data.as_deref().map(Vec::from)
                    }
                    _ => {}
                }
            }
            Some(Fetched { uid: uid?, arrived_at_ms, bytes: bytes? })
        };
        self.ask(&format!("UID FETCH {uids} (UID {items})"), read).await
    }

    /// The library's own search and fetch take a refusal, or a lost connection, for an empty answer.
    async fn ask<T>(
        &mut self,
        command: &str,
        read: impl Fn(&Response) -> Option<T>,
    ) -> Result<Vec<T>> {
        let (id, mut found) = (in_time(self.session.run_command(command)).await?, Vec::new());
        while let Some(response) = in_time(self.session.read_response()).await? {
            match response.parsed() {
                Response::Done { tag, status, outcome } if *tag == id => {
                    let answer = outcome.information.as_deref().unwrap_or_default();
                    ensure!(*status == Status::Ok, "the mailbox answered: {answer}");
                    return Ok(found);
                }
                other => found.extend(read(other)),
            }
        }
        bail!("the connection to the mailbox was lost")
    }

    /// A server need not tell the status of the folder that is open.
    pub async fn leave_folder(&mut self) -> Result<()> {
        in_time(self.session.close()).await
    }

    /// Gives the server's words if it refuses, as a full mailbox does.
    pub async fn file_under_sent(&mut self, message: &str) -> Result<Option<String>> {
        let known = self.folders.iter().find(|it| it.role == Role::Sent).map(|it| it.name.clone());
        let filing = async {
            if known.is_none() {
                self.session.create("Sent").await?;
                self.folders.push(Folder { name: "Sent".into(), role: Role::Sent });
            }
            self.session
                .append(known.as_deref().unwrap_or("Sent"), Some("(\\Seen)"), None, message)
                .await
        };
        let Err(fault) = in_time(filing).await else { return Ok(None) };
        match fault.downcast_ref() {
            Some(Error::No(answer)) => Ok(Some(words_in(answer).into())),
            Some(Error::Append) => Ok(Some("the mailbox may be full".into())),
            _ => Err(fault),
        }
    }

    pub async fn close(mut self) {
        _ = in_time(self.session.logout()).await;
    }
}

/// The library gives a refusal as `code: None, info: Some("…")`.
fn words_in(refusal: &str) -> &str {
    refusal
        .split_once("Some(\"")
        .map_or(refusal, |(_, words)| words.trim_end_matches(['"', ')', '}', ' ']))
}
