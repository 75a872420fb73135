//! The phrases that replies are read by, each list in the order English, German, French, Spanish,
//! Italian, Portuguese, Dutch, Danish, Norwegian, Swedish and Polish.

mod absence;
mod answers;
mod calendar;
mod layout;
mod opt_out;

pub use self::{absence::*, answers::*, calendar::*, layout::*, opt_out::*};
