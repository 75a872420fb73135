//! What people and agents make. Each table has a history, and says here what undo may do to it.
//!
//! Undo puts back the fields that a call changed and that nothing has changed since. `restore` holds
//! back what must stay, and `restored` brings the other records into line, or calls the undo off.

mod campaigns;
mod fleet;
mod mail;
mod people;
