//! An app with customers and their orders.

use neutron_sdk::{
    Code, Result, app,
    brokers::{Endpoint, Method},
    memory::{self, StableCell},
    record,
    store::{self, Key, Marks, Record},
    tool,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, JsonSchema, Serialize)]
pub struct Customer {
    pub id: u64,
    pub name: String,
}

impl Record for Customer {
    const NOUN: &str = "customer";
    const MEMORY: u8 = 0;
    const MOST: u64 = 3;

    fn key(&self) -> String {
        self.id.text()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn mark(&self, marks: &mut Marks<Self>) {
        marks.add("letters".into(), self.name.len() as i64);
    }

    fn about(&self) -> Vec<String> {
        vec![self.id.to_string()]
    }
}

#[record(memory = 1, most = 10_000)]
pub struct Order {
    pub id: u64,
    #[index(Customer)]
    pub customer: u64,
    #[words]
    pub text: String,
    #[index]
    pub is_paid: bool,
}

/// Adds a customer.
#[tool(write)]
fn join(name: String) -> Result<Customer> {
    store::add(Customer { id: store::next_id::<Customer>()?, name })
}

/// Renames a customer.
#[tool(write)]
fn rename(id: u64, name: String) -> Result<Customer> {
    store::add(Customer { name, ..store::need(&id)? })
}

/// Deletes a customer.
#[tool(write)]
fn leave(id: u64) -> Result<Customer> {
    store::delete(&id)
}

/// Deletes a customer, from history too.
#[tool(write, owner_only)]
fn erase(id: u64) -> Result<Customer> {
    store::forget::<Customer>(&id.to_string());
    store::delete(&id)
}

/// Adds orders, and refuses on reaching an empty one.
#[tool(write)]
pub fn order(customer: u64, texts: Vec<String>) -> Result<()> {
    texts.into_iter().try_for_each(|text| match text.is_empty() {
        true => Err(Code::Refused.because("an order is empty")),
        false => {
            store::add(Order { id: store::next_id::<Order>()?, customer, text, is_paid: false })
                .map(drop)
        }
    })
}

/// Marks an order as paid.
#[tool(write)]
fn pay(id: u64) -> Result<Order> {
    store::add(Order { is_paid: true, ..store::need(&id)? })
}

/// Adds a customer whose name a directory gives.
#[tool(write, undoable)]
async fn look_up(path: String) -> Result<Customer> {
    let reply = Endpoint::public("directory").request(Method::Get, &path).send().await?;
    join(String::from_utf8_lossy(&reply.body).into())
}

/// Writes beside the tables.
#[tool(write)]
fn scribble() {
    StableCell::new(memory::open(9), 1_u64);
}

/// Writes beside the tables, and says so.
#[tool(write, unguarded)]
fn scribble_openly() -> Result<Customer> {
    scribble();
    join("Ada".into())
}

app!(
    "shop",
    tools = [join, rename, leave, erase, order, pay, look_up, scribble, scribble_openly],
    tables = [Customer, Order],
);

/// With the customer Ada, who is row 1.
pub fn start() {
    start_for_test();
    crate::call("join", serde_json::json!({"name": "Ada"}));
}
