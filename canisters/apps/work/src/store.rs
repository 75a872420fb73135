//! The records, in stable memory. Each function that writes has nothing left to refuse once it does.

use std::cell::RefCell;

use neutron_sdk::{
    Code, Refusal,
    memory::{self, Memory, StableBTreeMap, StableBTreeSet, StableCell, Stored},
};
use serde::Serialize;

use crate::{
    domain::{
        Capacity,
        item::{Comment, Item, Status},
        plan::Plan,
        project::Project,
    },
    page::{Listed, Page, Window},
};

/// The register of memory numbers. A number is never given out again.
#[derive(Clone, Copy)]
pub enum Register {
    Projects = 0,
    ProjectNumbers = 1,
    Items = 2,
    ItemLists = 3,
    Comments = 4,
    Plans = 5,
    PlanLists = 6,
    Chosen = 7,
}

type Table<K, T> = StableBTreeMap<K, Stored<T>, Memory>;
/// Pairs of a list's key and an id on that list.
type Lists = StableBTreeSet<(u64, u64), Memory>;

struct Tables {
    projects: Table<u64, Project>,
    project_numbers: StableBTreeMap<String, u64, Memory>,
    items: Table<u64, Item>,
    item_lists: Lists,
    comments: Table<(u64, u64), Comment>,
    plans: Table<u64, Plan>,
    /// A list's key is its project's number.
    plan_lists: Lists,
    /// The id of the project that the tile opens on.
    chosen: StableCell<Option<String>, Memory>,
}

thread_local! {
    static TABLES: RefCell<Tables> = {
        let open = |register: Register| memory::open(register as u8);
        RefCell::new(Tables {
            projects: Table::init(open(Register::Projects)),
            project_numbers: StableBTreeMap::init(open(Register::ProjectNumbers)),
            items: Table::init(open(Register::Items)),
            item_lists: Lists::init(open(Register::ItemLists)),
            comments: Table::init(open(Register::Comments)),
            plans: Table::init(open(Register::Plans)),
            plan_lists: Lists::init(open(Register::PlanLists)),
            chosen: StableCell::init(open(Register::Chosen), None),
        })
    };
}

pub fn project(id: &str) -> Result<Project, Refusal> {
    let stored = TABLES.with_borrow(|t| t.projects.get(&t.project_numbers.get(&id.to_owned())?));
    found(stored, || format!("there is no project {id:?}: find its id with work.projects.list"))
}

pub fn projects(window: Window) -> Page<Project> {
    TABLES.with_borrow(|t| {
        window.fill(t.projects.values_range(window.first..).map(|Stored(project)| project), Some)
    })
}

pub fn add_project(make: impl FnOnce(u64) -> Result<Project, Refusal>) -> Result<Project, Refusal> {
    let project = make(Capacity::PROJECTS.admit(TABLES.with_borrow(|t| t.projects.len()))?)?;
    TABLES.with_borrow_mut(|t| {
        let id = &project.id;
        if t.project_numbers.contains_key(id) {
            return Err(Code::Conflict.because(format!(
                "a project's id is unique, and {id} is taken: give another `id`"
            )));
        }
        t.project_numbers.insert(id.clone(), project.number);
        t.projects.insert(project.number, Stored(project.clone()));
        Ok(project)
    })
}

pub fn chosen() -> Option<String> {
    TABLES.with_borrow(|t| t.chosen.get().clone())
}

pub fn choose(project: &Project) {
    TABLES.with_borrow_mut(|t| t.chosen.set(Some(project.id.clone())));
}

pub fn item(id: u64) -> Result<Item, Refusal> {
    let stored = TABLES.with_borrow(|t| t.items.get(&id));
    found(stored, || format!("there is no item {id}: find its id with work.items.list"))
}

/// Reads only the items of the project and the column, where those are given.
pub fn items<V: Serialize>(
    project: Option<&Project>,
    column: Option<Status>,
    window: Window,
    show: impl Fn(Item) -> Option<V>,
) -> Page<V> {
    TABLES.with_borrow(|t| {
        let ids = ids_on(&t.item_lists, item_list(project, column), window);
        window.fill(ids.filter_map(|id| t.items.get(&id)).map(|Stored(item)| item), show)
    })
}

pub fn add_item(make: impl FnOnce(u64) -> Result<Item, Refusal>) -> Result<Item, Refusal> {
    put_item(make(Capacity::ITEMS.admit(TABLES.with_borrow(|t| t.items.len()))?)?)
}

/// The one way to store an item, so that its project's counts and its lists follow it.
pub fn put_item(item: Item) -> Result<Item, Refusal> {
    let mut project = project(&item.project_id)?;
    TABLES.with_borrow_mut(|t| {
        let from = t.items.insert(item.id, Stored(item.clone())).map(|Stored(old)| old.status);
        if from == Some(item.status) {
            return;
        }
        for scope in [None, Some(&project)] {
            match from {
                Some(_) => t.item_lists.remove(&(item_list(scope, from), item.id)),
                None => t.item_lists.insert((item_list(scope, None), item.id)),
            };
            t.item_lists.insert((item_list(scope, Some(item.status)), item.id));
        }
        project.count_arrival(from, item.status);
        t.projects.insert(project.number, Stored(project));
    });
    Ok(item)
}

pub fn comments(item: u64, window: Window) -> Page<Comment> {
    TABLES.with_borrow(|t| {
        let comments = t.comments.values_range((item, window.first)..=(item, u64::MAX));
        window.fill(comments.map(|Stored(comment)| comment), Some)
    })
}

pub fn add_comment((item, comment): (Item, Comment)) -> Result<Comment, Refusal> {
    Capacity::COMMENTS.admit(TABLES.with_borrow(|t| t.comments.len()))?;
    let key = (put_item(item)?.id, comment.id);
    TABLES.with_borrow_mut(|t| t.comments.insert(key, Stored(comment.clone())));
    Ok(comment)
}

pub fn plan(id: u64) -> Result<Plan, Refusal> {
    let stored = TABLES.with_borrow(|t| t.plans.get(&id));
    found(stored, || format!("there is no plan {id}: find its id with work.projects.plans"))
}

pub fn plans<V: Serialize>(project: &Project, window: Window, show: fn(Plan) -> V) -> Page<V> {
    TABLES.with_borrow(|t| {
        let plans = ids_on(&t.plan_lists, project.number, window).filter_map(|id| t.plans.get(&id));
        window.fill(plans.map(|Stored(plan)| plan), |plan| Some(show(plan)))
    })
}

pub fn add_plan(
    project: Project,
    make: impl FnOnce(u64) -> Result<Plan, Refusal>,
) -> Result<Plan, Refusal> {
    let project = project.with_another_plan()?;
    let plan = put_plan(make(TABLES.with_borrow(|t| t.plans.len()) + 1)?);
    TABLES.with_borrow_mut(|t| {
        t.plan_lists.insert((project.number, plan.id));
        t.projects.insert(project.number, Stored(project));
    });
    Ok(plan)
}

pub fn put_plan(plan: Plan) -> Plan {
    TABLES.with_borrow_mut(|t| t.plans.insert(plan.id, Stored(plan.clone())));
    plan
}

/// Projects and columns are numbered from 1, which leaves 0 to mean any.
fn item_list(project: Option<&Project>, column: Option<Status>) -> u64 {
    (project.map_or(0, |project| project.number) << 8) | column.map_or(0, |column| column as u64)
}

fn ids_on(lists: &Lists, list: u64, window: Window) -> impl Iterator<Item = u64> {
    lists.range((list, window.first)..=(list, u64::MAX)).map(|(_, id)| id)
}

fn found<T>(stored: Option<Stored<T>>, advice: impl FnOnce() -> String) -> Result<T, Refusal> {
    stored.map(|Stored(record)| record).ok_or_else(|| Code::NotFound.because(advice()))
}

impl Listed for Project {
    fn position(&self) -> u64 {
        self.number
    }
}

impl Listed for Plan {
    fn position(&self) -> u64 {
        self.id
    }
}

impl Listed for Comment {
    fn position(&self) -> u64 {
        self.id
    }
}

impl Listed for Item {
    fn position(&self) -> u64 {
        self.id
    }

    fn searched_bytes(&self) -> usize {
        self.title.len() + self.description.len()
    }
}
