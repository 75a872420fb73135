//! The People screen writes a request's JSON into the [`buffer`], calls [`step`], and reads the
//! JSON that it leaves there. All that is `unsafe` here is exporting the names.
#![allow(unsafe_code)]

use std::{cell::RefCell, error::Error};

use revenue_formats::import::{Choices, Job, Report, split, workbook};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Start(String, Choices),
    Answer(Report),
    Confirm,
    Report,
}

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static JOB: RefCell<Option<Job>> = const { RefCell::new(None) };
}

/// Gives the buffer this length, and says where it is.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// Returns the length of the answer.
#[unsafe(no_mangle)]
extern "C" fn step() -> usize {
    answer(JOB.with_borrow_mut(serve))
}

/// As [`step`], for a workbook in the buffer.
#[unsafe(no_mangle)]
extern "C" fn sheets() -> usize {
    answer(workbook::sheets(&BUFFER.take()).map(|it| json!({"sheets": it})).map_err(Into::into))
}

fn answer(result: Result<Value, Box<dyn Error>>) -> usize {
    let answer = result.unwrap_or_else(|it| json!({"error": it.to_string()}));
    BUFFER.set(answer.to_string().into_bytes());
    BUFFER.with_borrow(Vec::len)
}

fn serve(job: &mut Option<Job>) -> Result<Value, Box<dyn Error>> {
    match (serde_json::from_slice(&BUFFER.take())?, &mut *job) {
        (Request::Start(csv, choices), _) => *job = Some(Job::new(split(&csv)?, choices)?),
        (Request::Answer(report), Some(job)) => job.answer(report)?,
        (Request::Confirm, Some(job)) => job.confirm(),
        (_, job) => return Ok(json!({"report": job.as_ref().map(Job::report)})),
    }
    Ok(json!({"call": job.as_ref().and_then(Job::next_call)}))
}
