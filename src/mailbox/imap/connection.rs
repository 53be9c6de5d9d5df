//! One connection: TLS, and commands with their answers. `imap-codec` writes and reads both.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use imap_codec::encode::{Encoder, Fragment};
use imap_codec::fragmentizer::Fragmentizer;
use imap_codec::imap_types::command::CommandBody;
use imap_codec::imap_types::response::{Response, Status, StatusKind};
use imap_codec::{CommandCodec, ResponseCodec};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use rustls_platform_verifier::Verifier;

use super::Server;
use crate::extract::MAX_MESSAGE_BYTES;
use crate::text::excerpt;

/// How long a server may say nothing while it owes an answer.
const PATIENCE: Duration = Duration::from_secs(60);
const CONNECTING: Duration = Duration::from_secs(15);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// Another connection may do better.
    #[error("{0}")]
    Lost(String),
    #[error("{0}")]
    Refused(String),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            _ if let Some(tls) =
                error.get_ref().and_then(|it| it.downcast_ref::<rustls::Error>()) =>
            {
                Self::Refused(format!("TLS failed: {tls}"))
            }
            _ if is_timeout(&error) => Self::Lost("the server did not answer in time".into()),
            io::ErrorKind::UnexpectedEof => Self::Lost("the server closed the connection".into()),
            _ => Self::Lost(error.to_string()),
        }
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}

/// Trusts the system's certificates, and those in `ca_file`.
pub fn tls(ca_file: Option<&Path>) -> anyhow::Result<Arc<ClientConfig>> {
    let read = |path: &Path| {
        let all =
            CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        let all = all.map_err(anyhow::Error::from).and_then(|all| {
            Some(all).filter(|all| !all.is_empty()).context("it holds no certificate in PEM form")
        });
        all.with_context(|| format!("--ca-file {}", path.display()))
    };
    let extra = ca_file.map(read).transpose()?.unwrap_or_default();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = Verifier::new_with_extra_roots(extra, Arc::clone(&provider))?;
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // This is how rustls takes any verifier but its own. It checks the chain and the name.
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth()
        .into())
}

trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

pub struct Connection {
    stream: Box<dyn Stream>,
    socket: TcpStream,
    answers: Fragmentizer,
    commands: u64,
    /// How many answers could not be read.
    pub garbled: usize,
}

/// Where the server stopped sending.
#[derive(PartialEq)]
pub enum Turn {
    Done,
    /// It waits for more of the command.
    More,
}

impl Connection {
    /// Its greeting is still to be heard.
    pub fn open(server: &Server, tls: Option<&Arc<ClientConfig>>) -> Result<Self, Fault> {
        let host = server.host.trim_matches(['[', ']']);
        let mut socket = Err(io::Error::other("the host has no address"));
        let addresses = (host, server.port).to_socket_addrs()?;
        for address in addresses.filter(|it| tls.is_some() || it.ip().is_loopback()) {
            socket = socket.or_else(|_| TcpStream::connect_timeout(&address, CONNECTING));
        }
        let socket = socket?;
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(PATIENCE))?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let stream: Box<dyn Stream> = match tls {
            Some(config) => {
                let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
                let client =
                    ClientConnection::new(Arc::clone(config), name).map_err(io::Error::other)?;
                Box::new(StreamOwned::new(client, socket.try_clone()?))
            }
            None => Box::new(socket.try_clone()?),
        };
        let answers = Fragmentizer::new((MAX_MESSAGE_BYTES + (1 << 20)) as u32);
        Ok(Self { stream, socket, answers, commands: 0, garbled: 0 })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        Ok(self.stream.write_all(bytes).and_then(|()| self.stream.flush())?)
    }

    /// Reads up to the end of the next answer.
    fn receive(&mut self) -> io::Result<()> {
        loop {
            while self.answers.progress().is_some() {
                if self.answers.is_message_complete() {
                    return Ok(());
                }
            }
            if self.answers.is_max_message_size_exceeded() {
                return Err(io::Error::other("the server sent more than was asked for"));
            }
            let mut buffer = [0; 1 << 14];
            match self.stream.read(&mut buffer) {
                Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
                Ok(length) => self.answers.enqueue_bytes(&buffer[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Whether the server has logged us in by itself.
    pub fn greeting(&mut self) -> Result<bool, Fault> {
        use imap_codec::imap_types::response::GreetingKind;
        self.receive()?;
        match self.answers.decode_message(&imap_codec::GreetingCodec::default()) {
            Ok(greeting) if greeting.kind == GreetingKind::Bye => {
                Err(Fault::Lost(said(greeting.text.as_ref())))
            }
            Ok(greeting) => Ok(greeting.kind == GreetingKind::PreAuth),
            Err(_) => Err(Fault::Refused("that is no IMAP server".into())),
        }
    }

    /// Hands `each` the answer that was just received, and says if it is our turn.
    fn take(&mut self, each: &mut dyn FnMut(Response)) -> Result<Option<Turn>, Fault> {
        match self.answers.decode_message(&ResponseCodec::default()) {
            Ok(Response::CommandContinuationRequest(_)) => return Ok(Some(Turn::More)),
            Ok(Response::Status(Status::Bye(bye))) => {
                return Err(Fault::Lost(said(bye.text.as_ref())));
            }
            Ok(Response::Status(Status::Tagged(end))) if end.tag.as_ref() == self.tag() => {
                return match end.body.kind {
                    StatusKind::Ok => Ok(Some(Turn::Done)),
                    _ => Err(Fault::Refused(said(end.body.text.as_ref()))),
                };
            }
            Ok(answer @ (Response::Data(_) | Response::Status(Status::Untagged(_)))) => {
                each(answer)
            }
            // A greeting in another language need not be ASCII, and tells nothing.
            Err(_) if self.answers.message_bytes().starts_with(b"* OK ") => {}
            Err(_) if self.answers.message_bytes().starts_with(b"* ") => self.garbled += 1,
            _ => return Err(Fault::Lost("the server's answer was not understood".into())),
        }
        Ok(None)
    }

    /// Hands `each` the server's answers until it is our turn.
    pub fn listen(&mut self, each: &mut dyn FnMut(Response)) -> Result<Turn, Fault> {
        loop {
            self.receive()?;
            if let Some(turn) = self.take(each)? {
                return Ok(turn);
            }
        }
    }

    /// Waits at most `time` for one answer that nobody asked for, and says whether one came.
    pub fn overhear(
        &mut self,
        time: Duration,
        each: &mut dyn FnMut(Response),
    ) -> Result<bool, Fault> {
        self.socket.set_read_timeout(Some(time))?;
        let received = self.receive();
        self.socket.set_read_timeout(Some(PATIENCE))?;
        match received {
            Err(error) if is_timeout(&error) => Ok(false),
            received => match received.map(|()| self.take(each))?? {
                None => Ok(true),
                Some(_) => Err(Fault::Lost("the server has stopped idling".into())),
            },
        }
    }

    fn tag(&self) -> String {
        format!("p{}", self.commands)
    }

    /// Sends a command, and hands `each` the answers until it is our turn.
    pub fn ask(
        &mut self,
        command: CommandBody,
        each: &mut dyn FnMut(Response),
    ) -> Result<Turn, Fault> {
        self.commands += 1;
        let command = command.tag(self.tag()).map_err(|error| Fault::Refused(error.to_string()))?;
        for fragment in CommandCodec::default().encode(&command) {
            if matches!(fragment, Fragment::Literal { .. }) && self.listen(each)? == Turn::Done {
                return Err(Fault::Lost("the server answered half a command".into()));
            }
            let (Fragment::Line { data } | Fragment::Literal { data, .. }) = fragment;
            self.write(&data)?;
        }
        self.listen(each)
    }
}

fn said(text: &str) -> String {
    format!("the server says: {}", excerpt(text, 10_000))
}
