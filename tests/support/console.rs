//! A running `reco ui`, and its pages as a browser without scripts would get them.

use super::server::Server;
use super::service::Service;
use super::waiting::wait_until;
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

pub struct Console(pub Service);

#[derive(Debug)]
pub struct Page {
    pub status: u16,
    pub headers: String,
    pub html: String,
}

impl Console {
    /// Starts the `reco` at this path for a server. `options` are split at spaces.
    pub fn start(reco: impl AsRef<OsStr>, server: &Server, options: &str) -> Self {
        Self::of(&mut Service::command(reco, server, &format!("ui {options}")))
    }

    /// Runs a command that lacks only its `--listen`.
    pub fn of(command: &mut Command) -> Self {
        Self(Service::start(command, "listening on http://127.0.0.1:"))
    }

    /// Sends a request such as `GET /` with just these headers.
    pub fn send(&self, request: &str, headers: &[&str]) -> Page {
        let mut socket = TcpStream::connect(("127.0.0.1", self.0.port)).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        socket.write_all(format!("{request} HTTP/1.0\r\n{headers}\r\n").as_bytes()).unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        let (headers, html) = response.split_once("\r\n\r\n").unwrap();
        let status = headers.split(' ').nth(1).unwrap().parse().unwrap();
        Page { status, headers: headers.into(), html: html.into() }
    }

    pub fn get(&self, path: &str) -> Page {
        self.send(&format!("GET {path}"), &["Host: localhost"])
    }

    /// Asks for a page until it shows no more progress. It must be there, and have no error on it.
    #[track_caller]
    pub fn view(&self, path: &str) -> Page {
        let mut page = self.get(path);
        wait_until(path, || {
            if page.is_working() {
                page = self.get(path);
            }
            !page.is_working()
        });
        assert!(page.status == 200 && !page.main().contains("notice bad"), "{path}: {}", page.text());
        page
    }
}

impl Page {
    pub fn is_working(&self) -> bool {
        self.html.contains("<progress")
    }

    fn main(&self) -> &str {
        self.html.find("<main").map_or(&self.html, |start| &self.html[start..])
    }

    /// The words of the page's content, with single spaces between them.
    pub fn text(&self) -> String {
        let outside_tags =
            self.main().split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text));
        let words: Vec<_> = outside_tags.flat_map(str::split_whitespace).collect();
        words
            .join(" ")
            .replace("&quot;", "\"")
            .replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&")
    }

    #[track_caller]
    pub fn says(&self, expected: &str) -> &Self {
        assert!(self.text().contains(expected), "expected {expected:?} in {}", self.text());
        self
    }

    /// The ids on the page's cards, in their order.
    pub fn cards(&self) -> Vec<&str> {
        let cards = self.html.split("<li class=\"card").skip(1);
        cards.map(|card| card.split("data-id=\"").nth(1).unwrap().split('"').next().unwrap()).collect()
    }
}
