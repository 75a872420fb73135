//! Who asks to sign in. A client's id either holds its metadata or says where that is, so no client
//! is ever stored.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use neutron_protocol::{Code, Refusal, names::is_public_host, text::one_line};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{Fault, redirect};

/// A registration, or a metadata document with its headers.
pub const DOCUMENT_BYTES: usize = 16 * 1024;
/// It has to fit in a URL.
const ID_BYTES: usize = 2048;
const NAME_CHARACTERS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Client {
    /// Its own claim.
    #[serde(rename = "client_name")]
    pub name: String,
    pub redirect_uris: Vec<String>,
}

pub enum ClientId {
    /// By dynamic registration (RFC 7591).
    Registered(Client),
    /// Where its client ID metadata document is.
    Document(Url),
}

/// What is read of a client's metadata. Whatever else it asks for, it is a public client.
#[derive(Deserialize)]
struct Metadata {
    client_id: Option<String>,
    client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
}

impl Client {
    /// Gives its id too.
    pub fn register(json: &[u8]) -> Result<(String, Self), Fault> {
        let invalid = |description| Fault { error: "invalid_client_metadata", description };
        if json.len() > DOCUMENT_BYTES {
            return Err(invalid("the metadata is larger than 16 KiB"));
        }
        let metadata = serde_json::from_slice(json);
        let client =
            Self::of(metadata.map_err(|_| invalid("send the metadata as a JSON object"))?)?;
        let id = BASE64_URL_SAFE_NO_PAD.encode(serde_json::json!(client).to_string());
        if id.len() > ID_BYTES {
            return Err(invalid("the name and the redirects are too long: register fewer"));
        }
        Ok((id, client))
    }

    /// From the document that was fetched at `url`.
    pub fn from_document(url: &Url, json: &[u8]) -> Result<Self, Refusal> {
        let invalid = |why: &str| {
            Code::InvalidArguments.because(format!("the client's description at {url} {why}"))
        };
        let metadata: Metadata =
            serde_json::from_slice(json).map_err(|_| invalid("is not a client's metadata"))?;
        if metadata.client_id.as_deref() != Some(url.as_str()) {
            return Err(invalid("is of another client"));
        }
        Self::of(metadata).map_err(|_| invalid("lists no address that is safe to return to"))
    }

    /// Leaves out a redirect that could never be used, since a client may list others beside it.
    fn of(Metadata { client_name, redirect_uris, .. }: Metadata) -> Result<Self, Fault> {
        let mut redirect_uris = redirect_uris.unwrap_or_default();
        redirect_uris.retain(|uri| redirect::parse(uri).is_some());
        if redirect_uris.is_empty() {
            return Err(Fault {
                error: "invalid_redirect_uri",
                description: "list a redirect that is HTTPS, or HTTP on loopback, with no fragment",
            });
        }
        let name = one_line(&client_name.unwrap_or_default(), NAME_CHARACTERS);
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("Unnamed client");
        Ok(Self { name: name.into(), redirect_uris })
    }
}

impl ClientId {
    pub(crate) fn read(id: &str) -> Result<Self, Refusal> {
        let unknown = || {
            Code::InvalidArguments
                .because("the client is not registered here: add this server to it again")
        };
        if id.len() > ID_BYTES {
            return Err(unknown());
        }
        let Ok(url) = Url::parse(id) else {
            let json = BASE64_URL_SAFE_NO_PAD.decode(id).map_err(|_| unknown())?;
            return Ok(Self::Registered(Client::register(&json).map_err(|_| unknown())?.1));
        };
        // Nothing may stand between the scheme and the path but a public name.
        let is_public = url.domain().is_some_and(|host| {
            is_public_host(host) && id.starts_with(&format!("https://{host}/"))
        });
        if !is_public || url.as_str() != id || url.path() == "/" || url.fragment().is_some() {
            return Err(Code::InvalidUrl.because(
                "the client's description has to be at a plain, public HTTPS address with a path",
            ));
        }
        Ok(Self::Document(url))
    }

    /// What can be said of it before anything is fetched.
    pub fn label(&self) -> &str {
        match self {
            Self::Registered(client) => &client.name,
            Self::Document(url) => url.as_str(),
        }
    }
}
