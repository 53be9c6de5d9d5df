//! Where `pf` keeps its own files, and how it keeps them to their owner.

pub mod database;
mod private;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use directories::ProjectDirs;

pub use self::private::{create_private_file, replace_private_file};

/// How long a conversation of the hook or the proxy keeps its text, and how long its file stays.
pub const TEXT_KEPT: Duration = Duration::from_hours(7 * 24);
pub const FILE_KEPT: Duration = Duration::from_hours(365 * 24);

fn folders() -> Result<ProjectDirs> {
    ProjectDirs::from("", "", "prompt-fence").context("there is no home folder")
}

/// Settings and themes.
pub fn config() -> Result<PathBuf> {
    Ok(folders()?.config_dir().into())
}

/// Triage marks and the hook's state.
pub fn data() -> Result<PathBuf> {
    Ok(folders()?.data_local_dir().into())
}

/// What can be deleted at any time.
pub fn cache() -> Result<PathBuf> {
    Ok(folders()?.cache_dir().into())
}

/// What can be listed of `folder`: each path with its length and the time since it was written.
pub fn aged_files(folder: &Path) -> impl Iterator<Item = (PathBuf, u64, Duration)> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let file = entry.metadata().ok()?;
        let age = file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default();
        Some((entry.path(), file.len(), age))
    })
}

pub fn is_new_or_empty(folder: &Path) -> bool {
    !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none())
}
