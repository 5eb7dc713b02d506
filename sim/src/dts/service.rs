//! The running service: it takes clients' pages and hands them to its own outputs.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};

use super::config::Config;
use super::{Folders, at};
use crate::catalogue::conditions::dts::DTS_TOO_OLD;
use crate::exporter::files::prepare_root;
use crate::exporter::ipc::{ACK, Hello, SOCKET_NAME, at_socket, read_length};
use crate::exporter::outputs::Outputs;
use crate::exporter::page;
use crate::exporter::page::Kind;
use crate::exporter::schema::Started;
use crate::exporter::settings::{Settings, Text};
use crate::exporter::stream::Stream;

/// Lies beside the socket, and says what `/proc` and the image's tag say of a real service.
const FACTS: &str = "doca_hil_sim_dts.json";

struct Service {
    settings: Settings,
    port: u16,
    outputs: Arc<Outputs>,
    shared_memory: PathBuf,
    log: File,
}

/// Serves until SIGTERM or SIGINT, then delivers what it holds.
pub fn run(folders: &Folders) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let stop = async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        };
        serve(folders, stop).await
    })
}

pub async fn serve(folders: &Folders, stop: impl Future<Output = ()>) -> io::Result<()> {
    let config = Config::load(folders)?;
    // The socket comes before any output, so that whoever sees the endpoint can connect.
    let listener = (!config.standalone).then(|| listen(folders)).transpose()?;
    let served = match Service::open(config, folders) {
        Ok(service) => Arc::new(service).accept(listener.as_ref(), stop).await,
        Err(error) => Err(error),
    };
    if listener.is_some() {
        for name in [SOCKET_NAME, FACTS] {
            fs::remove_file(folders.sockets.join(name)).ok();
        }
    }
    served
}

fn listen(folders: &Folders) -> io::Result<UnixListener> {
    let Folders {
        sockets,
        shared_memory,
        ..
    } = folders;
    if !shared_memory.exists() {
        fs::create_dir_all(shared_memory).map_err(at(shared_memory))?;
        fs::set_permissions(shared_memory, Permissions::from_mode(0o1777))?;
    }
    let bind = |path: PathBuf| {
        match UnixStream::connect(&path) {
            Ok(_) => {
                return Err(io::Error::other(
                    "another DTS is listening here; stop it first",
                ));
            }
            Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => {
                fs::remove_file(&path)?
            }
            Err(_) => {}
        }
        let listener = UnixListener::bind(&path)?;
        let release = if DTS_TOO_OLD.active() {
            "3.2.1"
        } else {
            "3.6.0"
        };
        let facts = serde_json::json!({
            "shared_memory": fs::canonicalize(shared_memory)?.to_string_lossy(),
            "image": format!("doca_telemetry:stand-in-doca{release}"),
        });
        fs::write(sockets.join(FACTS), facts.to_string())?;
        // The folder's own permissions decide who may connect.
        fs::set_permissions(&path, Permissions::from_mode(0o666)).map(|()| listener)
    };
    fs::create_dir_all(sockets)
        .and_then(|()| at_socket(sockets, bind))
        .map_err(at(sockets))
}

impl Service {
    fn open(config: Config, folders: &Folders) -> io::Result<Self> {
        let log = fs::create_dir_all(&folders.log).and_then(|()| {
            File::options()
                .create(true)
                .append(true)
                .open(folders.log.join("clx.log"))
        });
        let log = log.map_err(at(&folders.log))?;
        if let Some(output) = &config.output {
            fs::read_dir(output).map_err(at(output))?;
        }
        let (outputs, problems) = Outputs::open(&config.destinations);
        if !problems.is_empty() {
            return Err(io::Error::other(problems.join("; ")));
        }
        let settings = Settings {
            file_write: config.output.is_some(),
            data_root: config.output.map_or_else(
                || Settings::default().data_root,
                |output| Text::Copied(output.into()),
            ),
            max_file_size: config.max_file_size,
            max_file_age_us: config.max_file_age_us,
            ..Settings::default()
        };
        Ok(Self {
            settings,
            port: config.port,
            outputs: Arc::new(outputs),
            shared_memory: folders.shared_memory.clone(),
            log,
        })
    }

    fn note(&self, message: impl std::fmt::Display) {
        let line = format!("[{}] {message}\n", chrono::Utc::now().format("%F %T%.3f"));
        // A full disk or a closed pipe must not stop the service.
        (&self.log).write_all(line.as_bytes()).ok();
        io::stdout().write_all(line.as_bytes()).ok();
    }

    async fn accept(
        self: Arc<Self>,
        listener: Option<&UnixListener>,
        stop: impl Future<Output = ()>,
    ) -> io::Result<()> {
        self.note("stand-in DTS started, # of enabled providers: 0");
        if self.port != 0 {
            self.note(format_args!(
                "a real collector would listen on 0.0.0.0:{}; `port=0` turns that off",
                self.port
            ));
        }
        let mut clients: Vec<(Arc<UnixStream>, JoinHandle<()>)> = Vec::new();
        let accepting = async {
            let Some(listener) = listener else {
                return std::future::pending().await;
            };
            loop {
                let socket = Arc::new(listener.accept().await?.0.into_std()?);
                socket.set_nonblocking(false)?;
                clients.retain(|(_, thread)| !thread.is_finished());
                let (service, served) = (self.clone(), socket.clone());
                clients.push((
                    socket,
                    std::thread::Builder::new().spawn(move || service.attend(&served))?,
                ));
            }
        };
        let result = tokio::select! {
            result = accepting => result,
            () = stop => Ok(()),
        };
        for (socket, thread) in clients {
            socket.shutdown(Shutdown::Read).ok();
            thread.join().ok();
        }
        self.note("stand-in DTS is stopping");
        result
    }

    fn attend(&self, socket: &UnixStream) {
        if let Some(error) = self
            .take_pages(socket)
            .err()
            .filter(|error| error.kind() != io::ErrorKind::UnexpectedEof)
        {
            self.note(format_args!("a client is dropped: {error}"));
        }
        socket.shutdown(Shutdown::Both).ok();
    }

    fn take_pages(&self, mut socket: &UnixStream) -> io::Result<()> {
        let length = read_length(socket)?;
        let mut message = Vec::new();
        socket.take(length as u64).read_to_end(&mut message)?;
        let Hello {
            memory_file,
            origin,
            description,
        } = serde_json::from_slice(&message)?;
        if memory_file.contains('/') {
            return Err(io::Error::other(
                "its shared memory lies outside the folder",
            ));
        }
        let path = self.shared_memory.join(memory_file);
        let memory = File::options()
            .read(true)
            .custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK)
            .open(&path)
            .map_err(at(&path))?;
        if let Err(error) = prepare_root(&description, &self.settings) {
            self.note(format_args!("cannot store a schema: {error}"));
        }
        self.note(format_args!("client {:?} has attached", origin.id));
        let schema = Started {
            description,
            settings: self.settings.clone(),
            outputs: self.outputs.clone(),
        };
        let mut stream = Stream::open(Arc::new(schema), origin);
        loop {
            socket.write_all(&[ACK])?;
            message.resize(read_length(socket)?, 0);
            memory.read_exact_at(&mut message, 0)?;
            if DTS_TOO_OLD.active() {
                message = only_events(&message);
            }
            stream.deliver(&message);
        }
    }
}

fn only_events(page: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    for (kind, payload) in page::entries(page) {
        if matches!(kind, Kind::Event(_) | Kind::Opaque) {
            page::append(&mut kept, kind, &[payload]);
        }
    }
    kept
}
