//! A plan: drafted, submitted, then rejected, or accepted and completed.

use neutron_sdk::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::stage::{Draft, Stage};
use super::{Expected, Stamp, text};

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Plan {
    pub id: u64,
    pub project_id: String,
    pub title: String,
    pub summary: String,
    pub revision: u64,
    pub created: Stamp,
    #[serde(flatten)]
    pub stage: Stage,
}

#[derive(Clone, Copy)]
pub enum Move {
    Submit,
    Decide { accept: bool },
    Complete,
}

impl Plan {
    pub fn new(
        id: u64,
        project_id: String,
        title: &str,
        summary: &str,
        created: Stamp,
    ) -> Result<Self> {
        let title = text::required_line("title", title)?;
        let summary = text::prose("summary", summary)?;
        let stage = Stage::Draft(Draft {});
        Ok(Self { id, project_id, title, summary, revision: 1, created, stage })
    }

    pub fn status(&self) -> &'static str {
        match self.stage {
            Stage::Draft(_) => "draft",
            Stage::Submitted(_) => "submitted",
            Stage::Accepted(_) => "accepted",
            Stage::Rejected(_) => "rejected",
            Stage::Completed(_) => "completed",
        }
    }

    /// Each step was taken on the old text, so a new one is a draft.
    pub fn edit(
        self,
        expected: Expected,
        title: Option<&str>,
        summary: Option<&str>,
    ) -> Result<Self> {
        expected.check("plan", self.id, self.revision)?;
        let title = text::required_line("title", title.unwrap_or(&self.title))?;
        let summary = text::prose("summary", summary.unwrap_or(&self.summary))?;
        if title == self.title && summary == self.summary {
            return Ok(self);
        }
        Ok(Self {
            title,
            summary,
            stage: Stage::Draft(Draft {}),
            revision: self.revision + 1,
            ..self
        })
    }

    pub fn advance(self, expected: Expected, step: Move, stamp: Stamp) -> Result<Self> {
        expected.check("plan", self.id, self.revision)?;
        let status = self.status();
        let stage = match (self.stage, step) {
            (Stage::Draft(draft), Move::Submit) => draft.submit(stamp),
            (Stage::Submitted(submitted), Move::Decide { accept }) => {
                submitted.decide(accept, stamp)
            }
            (Stage::Accepted(accepted), Move::Complete) => accepted.complete(stamp),
            _ => {
                let rule = match step {
                    Move::Submit => "only a draft can be submitted",
                    Move::Decide { .. } => "only a submitted plan can be decided",
                    Move::Complete => "only an accepted plan can be completed",
                };
                let id = self.id;
                return Err(Code::Refused.because(format!("{rule}, and plan {id} is `{status}`")));
            }
        };
        Ok(Self { stage, revision: self.revision + 1, ..self })
    }
}

/// The fields are private, so a later stage can only be made by using up the one before it.
mod stage {
    use super::{Deserialize, JsonSchema, Serialize, Stamp};

    #[derive(Clone, Deserialize, JsonSchema, Serialize)]
    #[serde(tag = "status", rename_all = "snake_case")]
    pub enum Stage {
        Draft(Draft),
        Submitted(Submitted),
        Accepted(Accepted),
        Rejected(Rejected),
        Completed(Completed),
    }

    #[derive(Clone, Deserialize, JsonSchema, Serialize)]
    pub struct Draft {}

    #[derive(Clone, Deserialize, JsonSchema, Serialize)]
    pub struct Submitted {
        submitted: Stamp,
    }

    #[derive(Clone, Deserialize, JsonSchema, Serialize)]
    pub struct Accepted {
        submitted: Stamp,
        decided: Stamp,
    }

    #[derive(Clone, Deserialize, JsonSchema, Serialize)]
    pub struct Rejected {
        submitted: Stamp,
        decided: Stamp,
    }

    #[derive(Clone, Deserialize, JsonSchema, Serialize)]
    pub struct Completed {
        submitted: Stamp,
        decided: Stamp,
        completed: Stamp,
    }

    impl Draft {
        pub fn submit(self, submitted: Stamp) -> Stage {
            Stage::Submitted(Submitted { submitted })
        }
    }

    impl Submitted {
        pub fn decide(self, accept: bool, decided: Stamp) -> Stage {
            let Self { submitted } = self;
            if accept {
                Stage::Accepted(Accepted { submitted, decided })
            } else {
                Stage::Rejected(Rejected { submitted, decided })
            }
        }
    }

    impl Accepted {
        pub fn complete(self, completed: Stamp) -> Stage {
            let Self { submitted, decided } = self;
            Stage::Completed(Completed { submitted, decided, completed })
        }
    }
}
