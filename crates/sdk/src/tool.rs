//! A tool: its descriptor, and the function behind it.

use std::pin::Pin;

use neutron_protocol::{
    descriptor::{Annotations, Audit, Descriptor, Undo, Visibility, Wire, decode},
    path::Route,
    rule::Condition,
};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Caller, Outcome, Preview, Refusal, preview::Previewer, schema};

/// A result as JSON text.
pub(crate) type Reply = Result<String, Refusal>;
type PendingReply = Pin<Box<dyn Future<Output = Reply>>>;

pub(crate) enum Handler {
    Immediate(Box<dyn Fn(Caller, Value) -> Reply>),
    Awaiting(Box<dyn Fn(Caller, Value) -> PendingReply>),
}

/// [`#[tool]`](macro@crate::tool) builds one from a function. Build one by hand for a tool that is
/// only known while the app runs, and give it to [`tools::add`](crate::tools::add).
pub struct Tool {
    pub(crate) descriptor: Descriptor,
    pub(crate) handler: Handler,
    pub(crate) previewer: Option<Previewer>,
    /// Whether it is undoable if the app has tables.
    pub(crate) keeps_to_tables: bool,
    pub(crate) is_at_most_once: bool,
}

impl Tool {
    /// A tool whose changes the platform discards.
    pub fn read<A: DeserializeOwned + JsonSchema, R: Serialize + JsonSchema>(
        name: &str,
        description: &str,
        run: impl Fn(Caller, A) -> Result<R, Refusal> + 'static,
    ) -> Self {
        let mut tool = Self::write(name, description, run);
        tool.descriptor.annotations.read_only = true;
        tool
    }

    /// A tool that runs in one message. A refusal leaves nothing behind in the [store](crate::store).
    pub fn write<A: DeserializeOwned + JsonSchema, R: Serialize + JsonSchema>(
        name: &str,
        description: &str,
        run: impl Fn(Caller, A) -> Result<R, Refusal> + 'static,
    ) -> Self {
        let handler = move |caller, arguments| run(caller, decode(arguments)?).map(encode);
        Self::new::<A, R>(name, description, Handler::Immediate(Box::new(handler)))
    }

    /// A writing tool that awaits. Each await commits, and other calls may run meanwhile.
    pub fn write_async<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(Caller, A) -> F + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R, Refusal>> + 'static,
    {
        let handler = move |caller, arguments| -> PendingReply {
            let running = decode(arguments).map(|arguments| run(caller, arguments));
            Box::pin(async move { running?.await.map(encode) })
        };
        Self::new::<A, R>(name, description, Handler::Awaiting(Box::new(handler)))
    }

    /// A read that awaits a broker. It runs as an update, and traps if it changes more than working tables.
    pub fn read_async<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(Caller, A) -> F + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize + JsonSchema,
        F: Future<Output = Result<R, Refusal>> + 'static,
    {
        let mut tool = Self::write_async(name, description, run);
        (tool.descriptor.annotations.read_only, tool.descriptor.annotations.awaits) = (true, true);
        tool
    }

    fn new<A: JsonSchema, R: JsonSchema>(name: &str, description: &str, handler: Handler) -> Self {
        let descriptor = Descriptor {
            name: name.to_owned(),
            title: None,
            description: Some(schema::unwrap(description)),
            input_schema: schema::of_arguments::<A>(),
            output_schema: Some(schema::of_result::<R>()),
            annotations: Annotations::default(),
        };
        let keeps_to_tables = matches!(handler, Handler::Immediate(_));
        Self { descriptor, handler, previewer: None, keeps_to_tables, is_at_most_once: false }
    }

    pub fn descriptor(&self) -> &Descriptor {
        &self.descriptor
    }

    pub fn title(mut self, title: &str) -> Self {
        self.descriptor.title = Some(title.to_owned());
        self
    }

    /// For a tool whose arguments are known only while the app runs. Its result then has no schema.
    pub fn schema(mut self, arguments: Value) -> Self {
        (self.descriptor.input_schema, self.descriptor.output_schema) = (arguments, None);
        self
    }

    /// An annotation that Neutron passes on, and does not act on.
    pub fn hint(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.descriptor.annotations.hints.insert(name.into(), value.into());
        self
    }

    /// Every call waits for a person, until an owner's rule says otherwise.
    pub fn asks(mut self) -> Self {
        self.descriptor.annotations.ask = Some(Condition::default());
        self
    }

    /// A repeat with the same idempotency key does not run, even after a refusal, unless that was `busy`.
    pub fn at_most_once(mut self) -> Self {
        self.is_at_most_once = true;
        self
    }

    /// Also serves the tool at a route such as `GET /api/notes/{id}`.
    ///
    /// # Panics
    /// If `route` does not start with a method and a space.
    pub fn route(mut self, route: &str) -> Self {
        let (method, path) = route.split_once(' ').unwrap_or_default();
        let method = method.parse().unwrap_or_else(|fault| panic!("route `{route}`: {fault}"));
        self.descriptor.annotations.route = Some(Route { method, path: path.to_owned() });
        self
    }

    /// Gives the tool its own entry in MCP's `tools/list`.
    pub fn listed(mut self) -> Self {
        self.descriptor.annotations.listed = true;
        self
    }

    /// For a read that says only whether there is work: a token may make it as a query, which is free
    /// and leaves no audit row.
    pub fn polled(mut self) -> Self {
        self.descriptor.annotations.polled = true;
        self
    }

    pub fn owner_only(mut self) -> Self {
        self.descriptor.annotations.owner_only = true;
        self
    }

    /// Hides the tool from tokens and other apps.
    pub fn same_app(mut self) -> Self {
        self.descriptor.annotations.visibility = Some(Visibility::SameApp);
        self
    }

    /// Keeps even the hash of the arguments out of the audit log.
    pub fn metadata_only(mut self) -> Self {
        self.descriptor.annotations.audit = Some(Audit::MetadataOnly);
        self
    }

    /// Marks an act that cannot be recalled, and says why: "it sends a letter".
    pub fn wire(mut self, reason: &str) -> Self {
        self.descriptor.annotations.wire = Some(Wire { reason: reason.to_owned(), when: None });
        self
    }

    /// Narrows the wire mark to arguments that match the schema `when`.
    ///
    /// # Panics
    /// If the tool has no wire mark yet.
    pub fn wire_when(mut self, when: Value) -> Self {
        let wire = self.descriptor.annotations.wire.as_mut();
        wire.expect("`wire_when` narrows a `wire` mark, so it comes after one").when = Some(when);
        self
    }

    /// Tells the hooks that a call only reports, unless its arguments match the schema `when`.
    pub fn writes_when(mut self, when: Value) -> Self {
        self.descriptor.annotations.writes_when = Some(when);
        self
    }

    /// The import guard holds back a write until a call with the `same` arguments has only reported.
    pub fn dry_run_first(mut self, same: &[&str]) -> Self {
        self.descriptor.annotations.dry_run_first = same.iter().map(|&it| it.into()).collect();
        self
    }

    /// What the wire guard tells an agent that tries the call, before the mark's reason.
    pub fn rule(mut self, rule: &str) -> Self {
        self.descriptor.annotations.rule = Some(rule.to_owned());
        self
    }

    /// Says what a call would do, for the person who is asked to approve it. `show` takes the
    /// tool's arguments, and runs again just before the approved call: if its lines have changed by
    /// then, the call is refused. So they hold all that the person relies on, and no clock time.
    pub fn preview<A: DeserializeOwned, P: Into<Preview>>(
        mut self,
        show: impl Fn(A) -> Result<P, Refusal> + 'static,
    ) -> Self {
        self.descriptor.annotations.preview = true;
        let show = Box::new(move |arguments| show(decode(arguments)?).map(P::into));
        self.previewer = Some(Previewer { show, batch: None, tell: None });
        self
    }

    /// Names a list among the arguments whose items a person may approve apart. The preview is then
    /// shown a list of one item at a time.
    ///
    /// # Panics
    /// If the tool has no preview yet, or no such argument.
    pub fn batch(mut self, argument: &str) -> Self {
        let is_known = self.descriptor.input_schema["properties"].get(argument).is_some();
        assert!(is_known, "{} has no argument `{argument}`", self.descriptor.name);
        self.previewer.as_mut().expect("`batch` comes after `preview`").batch =
            Some(argument.to_owned());
        self
    }

    /// Says what came of an approved call, for its approver and its requester. `tell` takes the
    /// tool's result, in the same message. If it refuses, they are shown the result alone.
    ///
    /// # Panics
    /// If the tool has no preview yet.
    pub fn outcome<R: DeserializeOwned>(
        mut self,
        tell: impl Fn(R) -> Result<Outcome, Refusal> + 'static,
    ) -> Self {
        let tell = move |result: &str| tell(serde_json::from_str(result).ok()?).ok();
        self.previewer.as_mut().expect("`outcome` comes after `preview`").tell =
            Some(Box::new(tell));
        self
    }

    /// It only makes things safer, as a pause does. Undo never lifts it.
    pub fn protective(mut self) -> Self {
        self.descriptor.annotations.undo = Some(Undo::Protective);
        self
    }

    /// For an `async` tool whose awaits change nothing elsewhere. One that does not await is undoable anyway.
    pub fn undoable(mut self) -> Self {
        self.keeps_to_tables = true;
        self
    }

    /// It changes something beside the app's tables, so its owner is told that it cannot be undone.
    pub fn unguarded(mut self) -> Self {
        self.keeps_to_tables = false;
        self
    }

    /// It deletes something, so the shell offers Undo when a person calls it. A `DELETE` route says the same.
    pub fn deletes(self) -> Self {
        self.hint("destructiveHint", true)
    }

    /// Tells clients that this write only adds. They assume the worst of any other.
    pub fn additive(self) -> Self {
        self.hint("destructiveHint", false)
    }
}

fn encode(result: impl Serialize) -> String {
    serde_json::to_string(&result).expect("a tool's result must be JSON")
}
