//! Where a report may be written.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::mailbox::Locator;

/// Refuses a place that cannot be written, or that lies in the mail under `roots`.
pub fn check_place(path: &Path, roots: &[Locator]) -> Result<()> {
    ensure!(!path.is_dir(), "that is a folder; add a file name");
    check_outside(path, roots)
}

/// The same for a file or a folder.
pub fn check_outside(path: &Path, roots: &[Locator]) -> Result<()> {
    let name = path.file_name().context("that has no name; add one")?;
    let folder = path.parent().filter(|folder| folder != &"").unwrap_or(Path::new("."));
    let place = folder.canonicalize().context("there is no such folder")?.join(name);
    let place = place.canonicalize().unwrap_or(place);
    let mut folders = roots.iter().filter_map(|root| root.address.path()?.canonicalize().ok());
    if folders.any(|folder| place.starts_with(folder)) {
        bail!("that is inside the mailbox, which pf never writes to");
    }
    Ok(())
}
