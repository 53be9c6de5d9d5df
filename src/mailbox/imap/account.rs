//! An [`Account`]: a server that the user named, the way to log in, and a connection that is made again when it drops.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::Result;
use rustls::ClientConfig;

use super::connection::{self, Connection, Fault};
use super::login::Secret;
use super::mirror::Mirror;
use super::session::{Folder, Session};
use super::{ImapAddress, Login, Server};

/// The waits before each new try.
const RETRIES: [Duration; 3] = [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(2)];
/// Servers allow a user ten to twenty connections, and the user's other programs need some.
const MOST_IDLING: usize = 4;

static ACCOUNTS: Mutex<Vec<Arc<Account>>> = Mutex::new(Vec::new());

pub struct Account {
    server: Server,
    login: Login,
    secret: Secret,
    tls: Option<Arc<ClientConfig>>,
    pub(super) mirror: Mirror,
    link: Mutex<Link>,
    /// A password that has been refused is not tried again, since that locks accounts.
    refusal: OnceLock<Fault>,
}

#[derive(Default)]
struct Link {
    session: Option<Session>,
    /// The folder that it has open, with its UIDVALIDITY.
    open: Option<(String, u32)>,
}

/// Asks for the secret and logs in, unless that has been done.
pub fn open_account(server: &Server, login: &Login, cache: Option<&Path>) -> Result<()> {
    if Account::of(server).is_ok() {
        return Ok(());
    }
    let tls = server.is_secure.then(|| connection::tls(login.ca_file.as_deref())).transpose()?;
    let (secret, mirror) = (login.secret(server)?, Mirror::open(cache, server)?);
    let session = persistently(|| {
        Session::start(Connection::open(server, tls.as_ref())?, &server.user, &secret)
    })?;
    let account = Account {
        server: server.clone(),
        login: login.clone(),
        secret,
        tls,
        mirror,
        link: Link { session: Some(session), open: None }.into(),
        refusal: OnceLock::new(),
    };
    ACCOUNTS.lock().unwrap_or_else(PoisonError::into_inner).push(account.into());
    Ok(())
}

fn persistently<T>(mut work: impl FnMut() -> Result<T, Fault>) -> Result<T, Fault> {
    let mut waits = RETRIES.into_iter();
    loop {
        match (work(), waits.next()) {
            (Err(Fault::Lost(_)), Some(wait)) => std::thread::sleep(wait),
            (result, _) => return result,
        }
    }
}

impl Account {
    pub fn of(server: &Server) -> Result<Arc<Self>, Fault> {
        let accounts = ACCOUNTS.lock().unwrap_or_else(PoisonError::into_inner);
        let found = accounts.iter().find(|account| account.server == *server).cloned();
        found.ok_or(Fault::Refused("that server was not named".into()))
    }

    fn log_in(&self) -> Result<Session, Fault> {
        self.refusal.get().cloned().map_or(Ok(()), Err)?;
        let secret = self.login.renewed(&self.secret, &self.server);
        let secret = secret.map_err(|error| Fault::Refused(format!("{error:#}")))?;
        Session::start(
            Connection::open(&self.server, self.tls.as_ref())?,
            &self.server.user,
            &secret,
        )
    }

    /// The refusal of a further connection may only mean that there are too many, so only that of
    /// this one is held against the password.
    fn connect(&self) -> Result<Session, Fault> {
        self.log_in().inspect_err(|fault| {
            if matches!(fault, Fault::Refused(_)) && self.login.token_command.is_none() {
                self.refusal.get_or_init(|| fault.clone());
            }
        })
    }

    /// Does `work`, on a new connection whenever one drops, and inside a folder with a given
    /// UIDVALIDITY if one is named.
    pub(super) fn with<T>(
        &self,
        inside: Option<(&Folder, u32)>,
        mut work: impl FnMut(&mut Session) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let link = &mut *self.link.lock().unwrap_or_else(PoisonError::into_inner);
        persistently(|| {
            let (old, open) = (link.session.take(), link.open.take());
            let open = open.filter(|_| old.is_some());
            let mut session = old.map_or_else(|| self.connect(), Ok)?;
            let wanted = inside.map(|(folder, validity)| (folder.name.clone(), validity));
            let mut enter = || match inside.filter(|_| open != wanted) {
                Some((folder, validity)) if session.examine(folder)?.0 != validity => {
                    Err(Fault::Refused("its UIDVALIDITY changed during the scan".into()))
                }
                _ => Ok(()),
            };
            let result = enter().and_then(|()| work(&mut session));
            link.open = wanted.filter(|_| result.is_ok());
            link.session = (!matches!(result, Err(Fault::Lost(_)))).then_some(session);
            result
        })
    }

    /// The folders that `address` stands for.
    pub(super) fn folders(&self, address: &ImapAddress) -> Result<Vec<Folder>, Fault> {
        let mut folders = self.with(None, Session::folders)?;
        let names: Vec<&str> = folders.iter().map(|folder| &*folder.name).collect();
        self.mirror.keep_folders(&names).map_err(super::sync::unkept)?;
        if !address.folder.is_empty() && !names.contains(&&*address.folder) {
            let hint = crate::text::suggestion(&address.folder, names);
            return Err(Fault::Refused(format!("there is no such folder: {hint}")));
        }
        folders.retain(|folder| address.folder.is_empty() || folder.name == address.folder);
        Ok(folders)
    }

    /// Calls `wake` with a folder whenever mail may have arrived there, until it returns false. That
    /// holds for the first few folders of `address`, each of which takes a thread and a connection.
    pub fn listen(
        self: Arc<Self>,
        address: &ImapAddress,
        wake: impl Fn(ImapAddress) -> bool + Clone + Send + 'static,
    ) -> Result<(), Fault> {
        for folder in self.folders(address)?.into_iter().take(MOST_IDLING) {
            let (account, wake, address) =
                (Arc::clone(&self), wake.clone(), address.in_folder(&folder.name));
            let idle = move || {
                let mut session = account.log_in()?;
                session.examine(&folder)?;
                // What came while nobody was listening is found too.
                while wake(address.clone()) {
                    while !session.wait()? {}
                }
                Ok::<_, Fault>(())
            };
            std::thread::spawn(move || {
                let mut wait = Duration::ZERO;
                loop {
                    let start = std::time::Instant::now();
                    let Err(_) = idle() else { break };
                    let has_lasted = start.elapsed() > Duration::from_secs(10);
                    wait = if has_lasted {
                        RETRIES[1]
                    } else {
                        (wait * 2).clamp(RETRIES[1], Duration::from_secs(600))
                    };
                    std::thread::sleep(wait);
                }
            });
        }
        Ok(())
    }
}
