//! Stands in for the servers that an instance's HTTPS outcalls go to.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
};

use pocket_ic::common::rest::{
    CanisterHttpReject, CanisterHttpReply, MockCanisterHttpResponse, RawMessageId,
};
pub use pocket_ic::common::rest::{CanisterHttpRequest as Outcall, CanisterHttpResponse as Answer};

use crate::instance::Instance;

/// More rounds than any chain of calls takes from one outcall to the next.
const QUIET_ROUNDS: usize = 30;
const MAX_ROUNDS: usize = 100_000;

pub fn reply(status: u16, body: impl Into<Vec<u8>>) -> Answer {
    Answer::CanisterHttpReply(CanisterHttpReply { status, headers: Vec::new(), body: body.into() })
}

/// What the platform reports when no connection could be made.
pub fn unreachable() -> Answer {
    rejected(2, "Connecting to the host failed")
}

/// What the platform reports when the server took the request and never answered.
pub fn timed_out() -> Answer {
    rejected(1, "Timeout expired")
}

pub fn rejected(reject_code: u64, message: &str) -> Answer {
    Answer::CanisterHttpReject(CanisterHttpReject { reject_code, message: message.into() })
}

pub fn header<'a>(outcall: &'a Outcall, name: &str) -> Option<&'a str> {
    let header = outcall.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
    header.map(|header| header.value.as_str())
}

/// A server for `--map-host`, which gives `answer` each request's head and body. Returns its port.
pub fn serve(answer: impl Fn(&[String], &[u8]) -> String + Send + 'static) -> u16 {
    serve_with_status(move |head, body| (200, answer(head, body)))
}

pub fn serve_with_status(
    answer: impl Fn(&[String], &[u8]) -> (u16, String) + Send + 'static,
) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let mut reader = BufReader::new(&stream);
            let lines = reader.by_ref().lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length =
                head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut request = vec![0; length.unwrap_or_default()];
            reader.read_exact(&mut request).unwrap();
            let (status, body) = answer(&head, &request);
            let head = format!(
                "HTTP/1.1 {status} OK\r\nconnection: close\r\ncontent-length: {}",
                body.len()
            );
            stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        }
    });
    port
}

impl Instance {
    /// Runs rounds until an outcall waits, and leaves it waiting.
    #[track_caller]
    pub fn next_outcall(&self) -> Outcall {
        self.tick_until(|| !self.pic.get_canister_http().is_empty());
        self.pic.get_canister_http().remove(0)
    }

    /// Gives every node the same answer.
    pub fn answer(&self, outcall: &Outcall, response: Answer) {
        self.pic.mock_canister_http_response(MockCanisterHttpResponse {
            subnet_id: outcall.subnet_id,
            request_id: outcall.request_id,
            response,
            additional_responses: Vec::new(),
        });
    }

    /// Runs one round and answers the outcalls that then wait. Returns how many did.
    pub fn tick_serving(&self, mut server: impl FnMut(&Outcall) -> Answer) -> usize {
        self.pic.tick();
        let waiting = self.pic.get_canister_http();
        waiting.iter().for_each(|outcall| self.answer(outcall, server(outcall)));
        waiting.len()
    }

    /// Runs rounds and answers outcalls until no more come. Returns how many there were.
    #[track_caller]
    pub fn serve_outcalls(&self, mut server: impl FnMut(&Outcall) -> Answer) -> usize {
        let (mut served, mut quiet) = (0, 0);
        for _ in 0..MAX_ROUNDS {
            let count = self.tick_serving(&mut server);
            served += count;
            quiet = if count == 0 { quiet + 1 } else { 0 };
            if quiet == QUIET_ROUNDS {
                return served;
            }
        }
        panic!("the outcalls did not end in {MAX_ROUNDS} rounds");
    }

    /// Answers outcalls until a submitted call has ended, and hands it back for `finish`.
    #[track_caller]
    pub fn serve_until_done(
        &self,
        call: RawMessageId,
        mut server: impl FnMut(&Outcall) -> Answer,
    ) -> RawMessageId {
        let mut quiet = 0;
        while self.pic.ingress_status(call.clone()).is_none() {
            quiet = if self.tick_serving(&mut server) == 0 { quiet + 1 } else { 0 };
            assert!(quiet < 200, "the call neither ended nor made an outcall in 200 rounds");
        }
        call
    }
}
