use std::fs;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rstest::rstest;
use tempfile::TempDir;
use tokio::sync::oneshot;

use super::*;
use crate::exporter::files::tests::data_files;
use crate::exporter::outputs::Destinations;
use crate::exporter::page::Kind;
use crate::exporter::schema::{Description, Started};
use crate::exporter::settings::Text;
use crate::exporter::stream::{Origin, Stream};

/// Short enough for a socket folder, whatever `TMPDIR` is.
fn short_root() -> TempDir {
    tempfile::tempdir_in("/dev/shm").unwrap()
}

fn folders(root: &TempDir) -> Folders {
    Folders {
        shared_memory: root.path().join("shm"),
        ..Folders::new(Some(root.path()))
    }
}

fn start(root: &TempDir) -> (oneshot::Sender<()>, JoinHandle<io::Result<()>>) {
    let folders = folders(root);
    config::init(&folders).unwrap();
    fs::write(folders.config.join("dts_config.ini"), "output=/data").unwrap();
    let (stop, stopped) = oneshot::channel();
    let serve = move || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime.block_on(service::serve(&folders, async {
            stopped.await.unwrap_or_default()
        }))
    };
    (stop, std::thread::spawn(serve))
}

fn stop((stop, thread): (oneshot::Sender<()>, JoinHandle<io::Result<()>>)) {
    drop(stop);
    thread.join().unwrap().unwrap();
}

fn client(folders: Folders) -> Stream {
    let settings = Settings {
        ipc: true,
        sockets_dir: Text::Copied(folders.sockets.into()),
        shared_memory_dir: folders.shared_memory,
        socket_timeout_ms: 60_000,
        ..Settings::default()
    };
    let schema = Started::new(Description::default(), settings, &Destinations::default()).unwrap();
    Stream::open(
        schema,
        Origin {
            id: "client".into(),
            tag: "tag".into(),
        },
    )
}

fn is_connected(stream: &mut Stream) -> bool {
    stream.link.as_mut().unwrap().is_connected()
}

fn await_connection(stream: &mut Stream) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_connected(stream) {
        assert!(Instant::now() < deadline, "the service never listened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn pages_arrive_across_a_restart() {
    let root = short_root();
    let mut stream = client(folders(&root));
    for text in ["first", "second"] {
        assert!(!is_connected(&mut stream));
        let service = start(&root);
        await_connection(&mut stream);
        let shared = fs::read_dir(folders(&root).shared_memory).unwrap();
        let names: Vec<_> = shared.map(|file| file.unwrap().file_name()).collect();
        assert!(matches!(&names[..], [one] if one.to_string_lossy().starts_with("clx_ipc_")));
        stream.push(Kind::Opaque, &[text.as_bytes()]);
        stream.flush();
        stop(service);
        let newest = data_files(&folders(&root).data).pop().unwrap();
        assert!(String::from_utf8_lossy(&fs::read(newest).unwrap()).contains(text));
    }
    drop(stream);
    assert_eq!(
        fs::read_dir(folders(&root).shared_memory).unwrap().count(),
        0
    );
}

#[rstest]
fn a_client_needs_both_halves(#[values(true, false)] has_socket: bool) {
    let root = short_root();
    let service = start(&root);
    await_connection(&mut client(folders(&root)));
    let mut withheld = folders(&root);
    *(if has_socket {
        &mut withheld.shared_memory
    } else {
        &mut withheld.sockets
    }) = root.path().to_owned();
    assert!(!is_connected(&mut client(withheld)));
    stop(service);
}

#[rstest]
#[case(63, true)]
#[case(64, false)]
fn a_socket_folder_holds_63_bytes(#[case] length: usize, #[case] connects: bool) {
    let root = short_root();
    let service = start(&root);
    await_connection(&mut client(folders(&root)));
    let name = "x".repeat(length - root.path().as_os_str().len() - 1);
    let sockets = root.path().join(name);
    std::os::unix::fs::symlink(folders(&root).sockets, &sockets).unwrap();
    let mut stream = client(Folders {
        sockets,
        ..folders(&root)
    });
    assert_eq!(is_connected(&mut stream), connects);
    stop(service);
}
