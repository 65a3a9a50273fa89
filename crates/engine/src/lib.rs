//! Encrypts and decrypts files on every core.
//!
//! A [`Job`] is planned into work units that need nothing from each other. An [`Executor`] decides
//! where they run. The output gets its name only when all of them have succeeded.
//!
//! ```
//! use shoal::{Identities, Input, Job, KeyKind, Output, Recipients, Threads};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # std::fs::write("notes.txt", "meet at the reef")?;
//! let recipient = shoal::generate_identity(KeyKind::PostQuantum, Output::file("key.txt"))?;
//!
//! let mut recipients = Recipients::new();
//! recipients.add(&recipient)?;
//! Job::encrypt(Input::open("notes.txt")?, Output::file("notes.txt.shoal"), &recipients)
//!     .run(&Threads::default())?;
//!
//! let mut identities = Identities::new();
//! identities.add_file("key.txt")?;
//! let mut text = Vec::new();
//! Job::decrypt(Input::open("notes.txt.shoal")?, Output::writer(&mut text), &identities)
//!     .run(&Threads::default())?;
//! assert_eq!(text, b"meet at the reef");
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]

mod bench;
mod cancel;
mod conversion;
mod converter;
mod description;
mod error;
mod header;
mod inspect;
mod io;
mod job;
mod keys;
mod layout;
pub mod legacy;
mod lock;
mod name;
mod plan;
mod progress;
mod reader;
mod salvage;
mod tally;
mod threads;
mod tree;
mod worker;

#[doc(hidden)]
pub use bench::{Speed, measure_speed};
pub use cancel::Cancel;
pub use converter::WorkTimes;
pub use description::WorkerKey;
pub use error::{Error, ErrorKind, Result};
pub use inspect::{Inspection, inspect};
pub use io::{Input, Output};
pub use job::{Job, Report};
pub use keys::{Identities, Passphrase, Recipients, generate_identity};
pub use layout::UnitSize;
pub use plan::{Executor, Plan};
pub use progress::{Event, Notice};
pub use reader::Reader;
pub use salvage::Loss;
#[doc(hidden)]
pub use shoal_formats::holds_secret_key;
pub use shoal_formats::shoal::Suite;
pub use shoal_formats::{Format, KeyKind, Prompter};
pub use threads::Threads;
pub use worker::Worker;
