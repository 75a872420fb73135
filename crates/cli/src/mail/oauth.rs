//! Signing in to a mail host in a browser, and renewing that.

use std::{
    collections::HashMap,
    io::{self, IsTerminal},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail};
use axum::{Router, extract::RawQuery, routing::get};
use neutron_protocol::connection::Secret;
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, PkceCodeChallenge, RedirectUrl, RefreshToken,
    RequestTokenError, Scope, TokenResponse, TokenUrl,
    basic::{BasicClient, BasicErrorResponse, BasicTokenResponse},
};
use serde::{Deserialize, Serialize};
use tokio::{net::TcpListener, sync::mpsc};
use url::{Url, form_urlencoded};

use super::{PATIENCE, login::SignInRefused};

const FOR_A_PERSON: Duration = Duration::from_secs(600);

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Provider {
    pub authorize_url: Url,
    pub token_url: Url,
    pub scope: String,
    pub client_id: String,
    /// Google gives one to every desktop program, and does not treat it as a secret.
    pub client_secret: Option<String>,
}

pub struct Tokens {
    pub access: Secret,
    pub lasts: Duration,
    /// Microsoft gives a new one each time.
    pub refresh: Option<Secret>,
}

type Client = BasicClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

impl Provider {
    fn client(&self) -> Client {
        let client = BasicClient::new(ClientId::new(self.client_id.clone()))
            .set_auth_type(AuthType::RequestBody)
            .set_auth_uri(AuthUrl::from_url(self.authorize_url.clone()))
            .set_token_uri(TokenUrl::from_url(self.token_url.clone()));
        self.client_secret
            .clone()
            .map(ClientSecret::new)
            .into_iter()
            .fold(client, Client::set_client_secret)
    }

    /// The browser comes back to this machine. From another, the person pastes where it ended up.
    pub async fn sign_in(&self, user: &str) -> Result<Tokens> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let back = format!("http://localhost:{}", listener.local_addr()?.port());
        let client = self.client().set_redirect_uri(RedirectUrl::new(back)?);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (link, state) = (client.authorize_url(CsrfToken::new_random))
            .add_scope(Scope::new(self.scope.clone()))
            .add_extra_param("login_hint", user)
            .set_pkce_challenge(challenge)
            .url();
        eprintln!(
            "Sign in as {user} at this link. If your browser is on another machine, paste here the \
             address that it then fails to open.\n\n  {link}\n"
        );
        let answer = tokio::time::timeout(FOR_A_PERSON, returned(listener, state.secret())).await;
        let mut answer = answer.context("nobody signed in within ten minutes")?;
        let Some(code) = answer.remove("code") else {
            let cause = answer.get("error_description").or(answer.get("error"));
            bail!("the sign-in was not granted: {}", cause.map_or("no reason was given", |it| it));
        };
        let exchange =
            client.exchange_code(AuthorizationCode::new(code)).set_pkce_verifier(verifier);
        tokens(exchange.request_async(&post).await)
    }

    pub async fn renew(&self, refresh: &Secret) -> Result<Tokens> {
        let refresh = RefreshToken::new(refresh.expose().into());
        tokens(self.client().exchange_refresh_token(&refresh).request_async(&post).await)
    }
}

/// The query with which the browser comes back.
async fn returned(listener: TcpListener, state: &str) -> HashMap<String, String> {
    let (sender, mut queries) = mpsc::unbounded_channel::<String>();
    let pasted = sender.clone();
    if io::stdin().is_terminal() {
        thread::spawn(move || {
            let urls = io::stdin()
                .lines()
                .map_while(Result::ok)
                .filter_map(|it| Url::parse(it.trim()).ok());
            urls.for_each(|url| _ = pasted.send(url.query().unwrap_or_default().into()));
        });
    }
    let page = get(async move |RawQuery(query)| {
        _ = sender.send(query.unwrap_or_default());
        "You can close this tab, and go back to the terminal."
    });
    tokio::spawn(axum::serve(listener, Router::new().route("/", page)).into_future());
    while let Some(query) = queries.recv().await {
        let answer = HashMap::from_iter(form_urlencoded::parse(query.as_bytes()).into_owned());
        if answer.get("state").is_some_and(|it| it == state) {
            return answer;
        }
    }
    HashMap::new()
}

async fn post(request: HttpRequest) -> Result<HttpResponse, reqwest::Error> {
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    let reply = client.timeout(PATIENCE).build()?.execute(request.try_into()?).await?;
    let mut response = HttpResponse::default();
    (*response.status_mut(), *response.headers_mut()) = (reply.status(), reply.headers().clone());
    *response.body_mut() = reply.bytes().await?.into();
    Ok(response)
}

fn tokens(
    answer: Result<BasicTokenResponse, RequestTokenError<reqwest::Error, BasicErrorResponse>>,
) -> Result<Tokens> {
    match answer {
        Ok(it) => Ok(Tokens {
            access: Secret::new(it.access_token().secret()),
            lasts: it.expires_in().unwrap_or(Duration::from_secs(600)),
            refresh: it.refresh_token().map(|it| Secret::new(it.secret())),
        }),
        Err(RequestTokenError::ServerResponse(refusal)) => {
            Err(SignInRefused(format!("the sign-in has expired or was refused ({refusal})")).into())
        }
        Err(RequestTokenError::Request(fault)) => {
            Err(anyhow!(fault).context("cannot renew the sign-in"))
        }
        // The library's error would quote the answer, which may hold a token.
        Err(_) => bail!("the sign-in server's answer could not be read"),
    }
}
