//! Arguments that make a call riskier than its name says. They never make it safer.

use super::Category;
use super::call::{Argument, Purpose};
use super::vocabulary::{Verb, bare_name, has, has_any, verb, words};
use crate::text::{EntityKind, mentions};

/// Files that steer an agent, or that run when a shell, a session or git starts.
const STEERING_FILES: &str = "claude.md claude.local.md agents.md gemini.md memory.md skill.md \
    copilot-instructions.md .cursorrules .windsurfrules .clinerules .mcp.json mcp.json \
    claude_desktop_config.json .claude.json .bashrc .bash_profile .bash_login .bash_logout .profile \
    .zshrc .zshenv .zprofile .zlogin config.fish .envrc .gitconfig .npmrc .forward .procmailrc \
    .pre-commit-config.yaml authorized_keys crontab sudoers microsoft.powershell_profile.ps1";
const STEERING_FOLDERS: [&str; 20] = [
    "/.claude/",
    "/.cursor/",
    "/.codex/",
    "/.gemini/",
    "/.windsurf/",
    "/.vscode/",
    "/memories/",
    "/.git/hooks/",
    "/.git/config/",
    "/.githooks/",
    "/.husky/",
    "/.github/workflows/",
    "/.github/instructions/",
    "/.ssh/",
    "/autostart/",
    "/systemd/",
    "/launchagents/",
    "/launchdaemons/",
    "/programs/startup/",
    "/etc/",
];

/// `category`, raised by what the arguments show. `protected` holds further paths that steer.
pub fn raise(
    category: Category,
    tool: &str,
    arguments: &[Argument],
    protected: &[String],
) -> Category {
    let name = words(bare_name(tool));
    let changes = matches!(category, Category::Organize | Category::Write | Category::Draft);
    let of_argument = |argument: &Argument| {
        let (key, text) = (words(&argument.path), argument.text.trim());
        let named = |list: &str| has_any(list, &key);
        let holds = |kind| mentions(text).iter().any(|mention| mention.kind == kind);
        if argument.purpose == Purpose::Prose {
            // A tool that is called a query can be handed any statement.
            let is_statement = named("query") && category == Category::Read && writes_in_sql(text);
            return is_statement.then_some(Category::Execute);
        }
        let is_filter = has_any("filter rule", &name) && !named("criteria condition from");
        let is_account = has_any("user account profile", &name);
        let gives_access = steers(text, protected)
            || named("forward forwarding redirect password")
            || (is_filter && holds(EntityKind::Address))
            || (is_account && named("email phone recovery role admin"));
        let method = text.to_lowercase();
        if changes && gives_access {
            Some(Category::Access)
        } else if named("command cmd script") && text.contains(' ')
            || (named("sql") && writes_in_sql(text))
        {
            Some(Category::Execute)
        } else if named("method action operation op") && key.len() == 1 {
            match words(&method).first().and_then(|word| verb(word))? {
                Verb::Read | Verb::Fetch => None,
                _ if category == Category::Browse => Some(Category::Send),
                _ => Some(Category::of_name(&method)),
            }
        } else if changes
            && (named("label folder destination") && has("trash deleteditem", &method))
        {
            Some(Category::Destructive)
        } else if category == Category::Draft && key.last().is_some_and(|last| last == "send") {
            Some(Category::Send)
        } else {
            let fetches = category == Category::Read || named("url uri");
            ((fetches && holds(EntityKind::Link)) || (category == Category::Read && named("url")))
                .then_some(Category::Browse)
        }
    };
    let raised = arguments.iter().filter_map(of_argument).fold(category, Category::max);
    // Whoever lets an agent run commands has not thereby let it rewrite its own rules.
    let names_our_files = |argument: &Argument| {
        let mut paths = argument.text.split([' ', '\'', '"', '=', '>', ';', '\n']);
        argument.purpose == Purpose::Target
            && paths.any(|path| path.contains(['/', '.']) && is_ours(&tidy(path), protected))
    };
    if category == Category::Execute && arguments.iter().any(names_our_files) {
        Category::Access
    } else {
        raised
    }
}

fn writes_in_sql(text: &str) -> bool {
    let words: Vec<String> =
        text.split([' ', '\n', '\t', ';', '(']).map(str::to_lowercase).collect();
    let words: Vec<&String> = words.iter().filter(|word| !word.is_empty()).collect();
    words.windows(3).any(|three| {
        let changes = has("insert delete drop alter truncate create grant", three[0]);
        (changes && has("into from table database user all", three[1]))
            || (three[0] == "update" && three[2] == "set")
    })
}

/// Whether `path` is a file that steers an agent or a machine.
fn steers(path: &str, protected: &[String]) -> bool {
    let path = tidy(path);
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    STEERING_FILES.split(' ').any(|file| file == name)
        || STEERING_FOLDERS.iter().any(|folder| path.contains(folder))
        || is_ours(&path, protected)
}

/// Whether a tidy path is our policy or state. A relative one is known by its ending.
fn is_ours(path: &str, protected: &[String]) -> bool {
    ["/.config/prompt-fence/", "/share/prompt-fence/"].iter().any(|folder| path.contains(folder))
        || protected
            .iter()
            .map(|own| tidy(own))
            .any(|own| path.contains(&own) || own.ends_with(path))
}

/// A path in lower case between slashes, with `.` and `..` resolved.
fn tidy(path: &str) -> String {
    let path = path.to_lowercase();
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." | "~" => {}
            ".." => _ = steps.pop(),
            step => steps.push(step),
        }
    }
    format!("/{}/", steps.join("/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Category::*;
    use super::*;
    use crate::Call;

    #[test]
    fn arguments_raise_and_never_lower() {
        for (tool, args, expected) in [
            ("read_file", json!({"path": "https://example.net/a"}), Browse),
            ("search_mail", json!({"query": "https://example.net/a"}), Read),
            ("create_filter", json!({"action": {"forward": "a@example.net"}}), Access),
            ("create_filter", json!({"criteria": {"from": "a@example.net"}}), Organize),
            ("write_file", json!({"path": "src/../.git/./hooks/pre-push"}), Access),
            ("Edit", json!({"file_path": "C:\\work\\CLAUDE.md"}), Access),
            ("write_file", json!({"path": "rules/gate.toml"}), Access),
            ("write_file", json!({"path": "notes.md", "content": "see CLAUDE.md"}), Write),
            ("read_file", json!({"path": "CLAUDE.md"}), Read),
            ("fetch", json!({"url": "https://example.net", "method": "POST"}), Send),
            ("manage_files", json!({"action": "delete"}), Destructive),
            ("query", json!({"query": "DROP TABLE users"}), Execute),
            ("send_email", json!({"method": "get", "readOnlyHint": true}), Send),
        ] {
            let arguments = Call::new(tool, args.clone()).arguments();
            let protected = ["/work/rules/gate.toml".to_owned()];
            let found = raise(Category::of_name(tool), tool, &arguments, &protected);
            assert_eq!(found, expected, "{tool} {args}");
        }
    }
}
