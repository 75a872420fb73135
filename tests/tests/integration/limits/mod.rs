//! The limits that the platform has a part in, each at its value and one past it. The brokers' are in
//! `brokers/`.

mod apps;
mod calls;
mod replies;
mod revenue;
mod tokens;
mod waits;

use neutron_protocol::Code;
use neutron_tests::instance::Reply;

fn refusal<T>(reply: Reply<T>) -> Option<Code> {
    reply.err().map(|refusal| refusal.code)
}
