//! Decides which requests are answered, and confines what a page can do in the browser.

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, HOST, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::net::IpAddr;
use std::sync::Arc;
use subtle::ConstantTimeEq;

/// The headers of every response. A page may load its own script and style, and pictures from the web.
const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' http: https:; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("x-dns-prefetch-control", "off"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Who may use a console.
pub struct Access {
    /// The `HOST:PORT` to listen on.
    pub listen: String,
    /// Further names under which browsers reach the console, as through a proxy.
    pub hosts: Vec<String>,
    /// The password that every request must give.
    pub password: Option<String>,
}

/// The checks of a console that listens on `address`.
pub struct Guard {
    pub access: Access,
    pub address: IpAddr,
}

/// The name or the address in a `HOST` or `HOST:PORT`, without the brackets of IPv6.
fn host_in(authority: &str) -> Option<String> {
    let authority: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).to_ascii_lowercase())
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok()
}

impl Guard {
    /// Whether the `Host` of a request is the console's own. A site on the web can point its own name at this machine,
    /// and its scripts could then read the console's pages. The port does not count, since a tunnel changes it.
    fn is_own(&self, authority: &str) -> bool {
        let Some(host) = host_in(authority) else { return false };
        let is_on_loopback = self.address.is_loopback() || self.address.is_unspecified();
        let is_usual = match host.parse::<IpAddr>() {
            // Behind a router or a container's network, the console cannot know all the addresses that lead to it.
            Ok(address) => {
                self.address.is_unspecified()
                    || address == self.address
                    || is_on_loopback && address.is_loopback()
            }
            Err(_) => is_on_loopback && host == "localhost",
        };
        let mut named = self.access.hosts.iter().chain([&self.access.listen]);
        is_usual || named.any(|own| host_in(own).as_ref() == Some(&host))
    }

    /// Whether the request has the password, under any user's name, or none is needed.
    fn has_password(&self, headers: &HeaderMap) -> bool {
        let Some(password) = &self.access.password else { return true };
        let given = || {
            let (scheme, encoded) = header(headers, AUTHORIZATION.as_str())?.split_once(' ')?;
            let login =
                BASE64_STANDARD.decode(encoded).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
            let colon = login.iter().position(|&byte| byte == b':')?;
            Some(login[colon + 1..].to_vec())
        };
        given().is_some_and(|given| given.ct_eq(password.as_bytes()).into())
    }

    fn refusal_of(&self, headers: &HeaderMap) -> Option<Response> {
        if !header(headers, HOST.as_str()).is_some_and(|host| self.is_own(host)) {
            let text =
                "This is not the console's address. To use another name, start reco ui with --allow-host.\n";
            return Some((StatusCode::FORBIDDEN, text).into_response());
        }
        // Another site may link to a page. It may not load one unseen, which would cost the servers work.
        let is_from_elsewhere = matches!(header(headers, "sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_from_elsewhere && header(headers, "sec-fetch-dest") != Some("document") {
            return Some((StatusCode::FORBIDDEN, "Other sites cannot load the console.\n").into_response());
        }
        if !self.has_password(headers) {
            let challenge = [(WWW_AUTHENTICATE, r#"Basic realm="Reco", charset="UTF-8""#)];
            let text = "Give the console's password, with any user name.\n";
            return Some((StatusCode::UNAUTHORIZED, challenge, text).into_response());
        }
        None
    }
}

/// Stands before every route.
pub async fn screen(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.refusal_of(request.headers()) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
