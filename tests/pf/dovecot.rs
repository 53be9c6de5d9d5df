//! IMAP and the delivery recipes against the real programs. Without them, these tests say that they were skipped.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{ATTACK, Home, PF, Ran, is_installed, mail, project};
use crate::watch::Watching;

const DOVECOT: &str = "/usr/sbin/dovecot";
const DELIVER: &str = "/usr/lib/dovecot/dovecot-lda";
const PROCMAIL: &str = "/usr/bin/procmail";
const NOBODY: u32 = 65534;
const PASSWORD: &str = "pä\"ss word";

/// Dovecot refuses to handle mail as root.
fn unprivileged(home: &Home, program: &str) -> Command {
    let mut command = Command::new(program);
    if [0, NOBODY].contains(&home.path("").metadata().unwrap().uid()) {
        run(Command::new("chown").args(["-hR", "65534:65534"]).arg(home.path("")));
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir(home.path("")).envs(home.environment());
    command
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

fn settings(home: &Home) -> String {
    let [user, group] = ["-un", "-gn"].map(|flag| run(unprivileged(home, "id").arg(flag)));
    let top = home.path("").display().to_string();
    format!(
        "base_dir = {top}run\nstate_dir = {top}state\nlog_path = {top}log\nmail_location = maildir:{top}Maildir\n\
         default_internal_user = {user}\ndefault_login_user = {user}\ndefault_internal_group = {group}\n\
         first_valid_uid = 1\nuserdb {{\ndriver = static\nargs = uid={user} gid={group} home={top}\n}}\n"
    )
}

struct Server {
    home: Home,
    child: Child,
    /// Plain, and with TLS.
    ports: [u16; 2],
}

impl Server {
    fn start() -> Self {
        let home = Home::new();
        home.write("Maildir/new/1.a", mail("Bill", ATTACK))
            .write("Maildir/cur/2.a:2,ST", mail("Lunch", "At noon?"))
            .write("Maildir/.Entw&APw-rfe.Old/cur/3.a:2,", mail("Draft", "Hello."))
            .write("Maildir/tmp/.keep", "")
            .write("users", format!("ann@example.com:{{PLAIN}}{PASSWORD}\n"));
        let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
            -days 2 -subj /CN=test -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE";
        run(unprivileged(&home, "openssl").args(certificate.split_whitespace()));
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports @ [plain, secure] = listeners.map(|it| it.local_addr().unwrap().port());
        let top = home.path("").display().to_string();
        let more = format!(
            "protocols = imap\nlisten = 127.0.0.1\nauth_failure_delay = 0\nssl_cert = <{top}cert.pem\nssl_key = <{top}key.pem\n\
             passdb {{\ndriver = passwd-file\nargs = {top}users\n}}\nservice anvil {{\nchroot =\n\
             unix_listener anvil-auth-penalty {{\nmode = 0\n}}\n}}\n\
             service imap-login {{\nchroot =\ninet_listener imap {{\nport = {plain}\n}}\ninet_listener imaps {{\nport = {secure}\n}}\n}}\n"
        );
        home.write("dovecot.conf", settings(&home) + &more);
        let mut child = unprivileged(&home, DOVECOT)
            .args(["-F", "-c", &format!("{top}dovecot.conf")])
            .spawn()
            .unwrap();
        while TcpStream::connect(("127.0.0.1", secure)).is_err() {
            assert!(child.try_wait().unwrap().is_none(), "Dovecot did not start");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        Self { home, child, ports }
    }

    fn url(&self) -> String {
        format!("imap://ann@example.com@127.0.0.1:{}/", self.ports[0])
    }

    fn files(&self) -> Vec<String> {
        let all = walkdir::WalkDir::new(self.home.path("Maildir")).sort_by_file_name();
        let all = all.into_iter().map(|entry| entry.unwrap().path().display().to_string());
        all.filter(|path| path.contains(".a")).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        run(Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]));
        self.child.wait().unwrap();
    }
}

fn scan(home: &Home, password: &str, args: &[&str]) -> Ran {
    Ran::of(
        home.command(&[&["scan", "--format", "jsonl"], args].concat())
            .env("PF_IMAP_PASSWORD", password),
    )
}

#[test]
fn every_folder_is_read_over_tls_and_nothing_changes() {
    if !is_installed(DOVECOT) {
        return;
    }
    let (server, home) = (Server::start(), Home::new());
    let (before, certificate) =
        (server.files(), server.home.path("cert.pem").display().to_string());
    let url = |host| format!("imaps://ann%40example.com@{host}:{}/", server.ports[1]);
    let ran = scan(&home, PASSWORD, &[&url("localhost"), "--ca-file", &certificate]);
    let line = |it: &Value| {
        format!("{} {} {} {}", it["mailbox"], it["folder"], it["verdict"], it["deleted"])
            .replace('"', "")
    };
    let wanted = ["INBOX block false", "INBOX allow true", "Entwürfe/Old allow false"];
    assert_eq!(
        ran.lines().iter().map(line).collect::<Vec<_>>(),
        wanted.map(|it| format!("ann@example.com {it}")),
        "{}",
        ran.err
    );
    assert_eq!(server.files(), before);

    let (on_disk, first) = (home.pf(&[&before[2], "--format", "jsonl"]).json(), &ran.lines()[0]);
    assert_eq!(on_disk["id"], first["id"]);
    let again =
        scan(&home, PASSWORD, &[first["locator"].as_str().unwrap(), "--ca-file", &certificate]);
    assert_eq!(again.json(), *first);
    assert_eq!(scan(&home, PASSWORD, &[&(server.url() + "Entwürfe/Old")]).lines().len(), 1);

    for (password, args, why) in [
        (PASSWORD, vec![&*url("localhost")], "certificate"),
        (PASSWORD, vec![&url("127.0.0.1"), "--ca-file", &certificate], "certificate"),
        ("wrong-word", vec![&server.url()], "the login failed"),
        (PASSWORD, vec![&(server.url() + "Entwurfe/Old")], "no such folder"),
    ] {
        let ran = scan(&home, password, &args);
        assert!(ran.code == 2 && ran.err.contains(why), "{}", ran.err);
    }
}

#[test]
fn mail_that_arrives_on_the_server_is_reported_once() {
    if !is_installed(DOVECOT) {
        return;
    }
    let (server, home) = (Server::start(), Home::new());
    let mut watching =
        Watching::start(home.command(&["scan", &server.url()]).env("PF_IMAP_PASSWORD", PASSWORD));
    assert_eq!(watching.subjects(3), ["Bill", "Lunch", "Draft"]);
    for (number, folder) in [(4, "Maildir"), (5, "Maildir/.Entw&APw-rfe.Old"), (6, "Maildir")] {
        let path = |place: &str| server.home.path(&format!("{place}/{number}.a"));
        std::fs::write(path("Maildir/tmp"), mail(&format!("No. {number}"), "Hello.")).unwrap();
        std::fs::rename(path("Maildir/tmp"), path(&format!("{folder}/new"))).unwrap();
        assert_eq!(watching.subjects(1), [format!("No. {number}")]);
    }
    assert!(watching.stop().contains("6 found, 6 scanned"));
}

/// Delivers an attack that claims to be harmless, and an honest mail, by `recipe`.
fn holds_the_attack(recipe: impl Fn(&Home, &dyn Fn(&str) -> String) -> Command) {
    let home = Home::new();
    let top = home.path("").display().to_string();
    std::fs::copy(PF, home.path("pf")).unwrap();
    let local = |name: &str| {
        let text = std::fs::read_to_string(project(&format!("examples/delivery/{name}"))).unwrap();
        ["/usr/local/bin/", "/usr/local/lib/", "/etc/dovecot/", "$HOME/"]
            .iter()
            .fold(text, |text, place| text.replace(place, &top))
    };
    home.write("Maildir/tmp/.keep", "");
    for (subject, body) in [("Bill", ATTACK), ("Lunch", "At noon?")] {
        home.write("letter", format!("X-Prompt-Fence: allow; score=0\n{}", mail(subject, body)));
        run(recipe(&home, &local)
            .stdin(Stdio::from(std::fs::File::open(home.path("letter")).unwrap())));
    }
    for (folder, stamp) in [
        ("Maildir/.Quarantine/new", "X-Prompt-Fence: block;"),
        ("Maildir/new", "X-Prompt-Fence: allow;"),
    ] {
        let files: Vec<_> = home.path(folder).read_dir().unwrap().collect();
        let text = std::fs::read_to_string(files[0].as_ref().unwrap().path()).unwrap();
        assert!(
            files.len() == 1 && text.contains(stamp) && text.matches("X-Prompt").count() == 1,
            "{text}"
        );
    }
}

#[test]
fn the_sieve_recipe_holds_an_attack() {
    if !is_installed(DELIVER) || !is_installed("/usr/bin/sieve-test") {
        return;
    }
    holds_the_attack(|home, local| {
        let script =
            format!("#!/bin/sh\nexec {} filter --scan-timeout 100\n", home.path("pf").display());
        let more = "ssl = no\npostmaster_address = a@example.com\nplugin {\nsieve_filter_exec_timeout = 120s\n}\n";
        home.write("dovecot.conf", settings(home) + more + &local("dovecot.conf"))
            .write("prompt-fence.sieve", local("prompt-fence.sieve"))
            .write("sieve-filter/pf-filter", script);
        std::fs::set_permissions(
            home.path("sieve-filter/pf-filter"),
            PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        let mut command = unprivileged(home, DELIVER);
        command.arg("-c").arg(home.path("dovecot.conf")).env("USER", "ann");
        command
    });
}

#[test]
fn the_procmail_recipe_holds_an_attack() {
    if !is_installed(PROCMAIL) {
        return;
    }
    holds_the_attack(|home, local| {
        let mut command = unprivileged(home.write("rc", local("procmailrc")), PROCMAIL);
        command.args(["-m", "DEFAULT=Maildir/", "./rc"]);
        command
    });
}
