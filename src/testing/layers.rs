//! Holds the imports to the order of the table in `docs/architecture.md`.

use std::path::Path;

/// Each module may use those before it.
const LAYERS: [&str; 20] = [
    "text", "formats", "extract", "detect", "scan", "fence", "gate", "home", "judge", "ocr",
    "mailbox", "replay", "triage", "report", "mcp", "hook", "proxy", "drill", "tui", "cli",
];

/// What the code under `path` names after `crate::`, leaving tests and comments aside.
fn imports(path: &Path, found: &mut Vec<(String, String)>) {
    if path.file_stem().is_some_and(|name| name == "tests") {
        return;
    }
    if path.is_dir() {
        return path.read_dir().unwrap().for_each(|entry| imports(&entry.unwrap().path(), found));
    }
    let source = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let code = source.split("mod tests {").next().unwrap();
    for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
        for rest in line.split("crate::").skip(1) {
            let name = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap();
            found.push((name.to_owned(), format!("{}: {line}", path.display())));
        }
    }
}

#[test]
fn imports_point_one_way() {
    for (rank, layer) in LAYERS.iter().enumerate() {
        let mut found = Vec::new();
        imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer), &mut found);
        found.retain(|(name, _)| !LAYERS[..=rank].contains(&name.as_str()));
        assert_eq!(found, []);
    }
}
