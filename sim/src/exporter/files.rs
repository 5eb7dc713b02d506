//! The schema file and the data files. The paths are CollectX's; the content is our own format.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::faults::file as fault;
use super::frame::Framer;
use super::os::Thread;
use super::schema::Description;
use super::settings::Settings;
use super::stream::Origin;
use super::{now_us, quirks, warn};

const ASYNCHRONOUS_DELAY: Duration = Duration::from_millis(300);

/// Makes the data root ready for a schema that starts.
pub fn prepare_root(description: &Description, settings: &Settings) -> io::Result<()> {
    let root = settings.data_root.path();
    let needed_for_opaque = settings.opaque_events && quirks::FILE_ROOT_NEEDED_FOR_OPAQUE.active();
    if !settings.writes_files() && !needed_for_opaque {
        return Ok(());
    }
    if quirks::FILE_ROOT_NOT_CREATED.active()
        || (!settings.writes_files() && settings.has_default_root())
    {
        fs::read_dir(&root)?;
    }
    fs::create_dir_all(root.join("schema"))?;
    if settings.writes_files() && !quirks::FILE_SCHEMA_LATE.active() {
        write_schema(description, &root)?;
    }
    Ok(())
}

fn write_schema(description: &Description, root: &Path) -> io::Result<()> {
    if fault::SCHEMA_MISSING.active() {
        return Ok(());
    }
    let (json, digest) = schema_file(description)?;
    let path = if quirks::FILE_SCHEMA_ELSEWHERE.active() {
        root.join(format!("{digest:x}.schema"))
    } else {
        root.join("schema").join(schema_name(digest))
    };
    fs::write(path, json)
}

fn schema_file(description: &Description) -> io::Result<(Vec<u8>, md5::Digest)> {
    let json = serde_json::to_vec_pretty(description)?;
    let digest = md5::compute(&json);
    Ok((json, digest))
}

pub fn schema_name(digest: md5::Digest) -> String {
    format!("schema_{digest:x}.json")
}

/// The data files of one source.
pub struct DataFiles(Mode);

enum Mode {
    Direct(Writer),
    /// The queue is dropped first, which ends the thread once it has written everything.
    Background {
        queue: mpsc::Sender<(Instant, Vec<u8>)>,
        _thread: Thread,
    },
}

impl DataFiles {
    pub fn new(
        description: &Description,
        settings: &Settings,
        origin: &Origin,
    ) -> io::Result<Self> {
        let mut writer = Writer::new(schema_file(description)?.1, settings, origin);
        if quirks::FILE_SCHEMA_LATE.active() {
            write_schema(description, &writer.root)?;
        }
        if quirks::FILE_OPENED_AT_START.active() {
            writer.current = Some(writer.create()?);
        }
        if !quirks::FILE_ASYNCHRONOUS.active() {
            return Ok(Self(Mode::Direct(writer)));
        }
        let (queue, pages) = mpsc::channel::<(Instant, Vec<u8>)>();
        let thread = Thread::spawn("sim-files", move || {
            for (due, page) in pages {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                writer.write(&page);
            }
        })?;
        Ok(Self(Mode::Background {
            queue,
            _thread: thread,
        }))
    }

    pub fn write(&mut self, page: &[u8]) {
        match &mut self.0 {
            Mode::Direct(writer) => writer.write(page),
            Mode::Background { queue, .. } => {
                if queue
                    .send((Instant::now() + ASYNCHRONOUS_DELAY, page.to_vec()))
                    .is_err()
                {
                    warn("a page is lost: the file writer has ended");
                }
            }
        }
    }
}

struct OpenFile {
    file: File,
    opened: Instant,
    size: usize,
}

struct Writer {
    root: PathBuf,
    folder: String,
    prefix: String,
    max_size: usize,
    max_age: Duration,
    framer: Framer,
    current: Option<OpenFile>,
    /// The page as it goes to disk, kept for its allocation.
    framed: Vec<u8>,
}

impl Writer {
    fn new(schema: md5::Digest, settings: &Settings, origin: &Origin) -> Self {
        let unit = if fault::MAX_AGE_IN_MILLISECONDS.active() {
            Duration::from_millis
        } else {
            Duration::from_micros
        };
        // Whatever a source calls itself, its files stay under the root.
        let folder = if origin.id == ".." {
            "__".to_owned()
        } else {
            origin.id.replace('/', "_")
        };
        Self {
            root: settings.data_root.path(),
            folder,
            prefix: if origin.tag.is_empty() || fault::TAG_IGNORED.active() {
                String::new()
            } else {
                origin.tag.replace('/', "_") + "_"
            },
            max_size: if fault::MAX_SIZE_IGNORED.active() {
                usize::MAX
            } else {
                settings.max_file_size
            },
            max_age: unit(settings.max_file_age_us),
            framer: Framer::new(schema, settings.buf_size),
            current: None,
            framed: Vec::new(),
        }
    }

    fn write(&mut self, page: &[u8]) {
        if fault::NOTHING_WRITTEN.active() {
            return;
        }
        self.framer.frame(page, &mut self.framed);
        if let Err(error) = self.append() {
            warn(format_args!(
                "a page is lost: cannot write under {}: {error}",
                self.root.display()
            ));
        }
    }

    fn append(&mut self) -> io::Result<()> {
        let incoming = if quirks::FILE_EXCEEDS_LIMIT.active() {
            1
        } else {
            self.framed.len()
        };
        let spent = self.current.take_if(|open| {
            fault::ROTATES_EVERY_PAGE.active()
                || open.size > 0
                    && (open.size + incoming > self.max_size
                        || open.opened.elapsed() >= self.max_age)
        });
        let open = match self.current.take() {
            Some(open) => open,
            None => self.create()?,
        };
        let open = self.current.insert(open);
        if spent.is_some() && fault::ROTATION_LOSES_PAGE.active() {
            return Ok(());
        }
        open.size += self.framed.len();
        open.file.write_all(&self.framed)
    }

    /// Opens `{year}/{month}{day}/{source}/{tag}_{start time}.bin`.
    fn create(&self) -> io::Result<OpenFile> {
        let mut folder = self
            .root
            .join(chrono::Utc::now().format("%Y/%m%d").to_string());
        if quirks::FILE_HASH_FOLDER.active() {
            let digest = md5::compute(self.root.as_os_str().as_bytes());
            folder.push(format!("{digest:x}"));
        }
        let shared = fault::SOURCES_SHARE_FILE.active();
        if !shared {
            folder.push(&self.folder);
        }
        fs::create_dir_all(&folder)?;
        let named = |id: u64| folder.join(format!("{}{id}.bin", self.prefix));
        let file = if shared {
            File::create(folder.join("0.bin"))?
        } else if fault::ROTATION_OVERWRITES.active() {
            File::create(named(0))?
        } else {
            let mut id = now_us();
            loop {
                match File::create_new(named(id)) {
                    Err(error) if error.kind() == io::ErrorKind::AlreadyExists => id += 1,
                    other => break other?,
                }
            }
        };
        if fault::LEAKS_DESCRIPTOR.active() {
            std::mem::forget(file.try_clone());
        }
        Ok(OpenFile {
            file,
            opened: Instant::now(),
            size: 0,
        })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if fault::DESTROY_REPEATS_LAST_PAGE.active() && !self.framed.is_empty() {
            self.append().unwrap_or_else(warn);
        }
    }
}

#[cfg(test)]
pub mod tests {
    use rstest::rstest;

    use super::*;
    use crate::exporter::types::EventType;
    use crate::exporter::types::tests::draft;

    /// The data files under `root`, oldest first.
    pub fn data_files(root: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for path in fs::read_dir(root)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if path.is_dir() {
                found.extend(data_files(&path));
            } else if path.extension().is_some_and(|extension| extension == "bin") {
                found.push(path);
            }
        }
        found.sort();
        found
    }

    #[test]
    fn the_schema_file_is_named_by_its_digest_and_places_each_field() {
        let fields = draft(&[("flag", "bool", 1), ("levels", "double", 2)]);
        let description = Description {
            name: "schema".into(),
            types: vec![EventType::new("type", &fields, &[]).unwrap()],
        };
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("schema");
        fs::create_dir(&folder).unwrap();
        write_schema(&description, root.path()).unwrap();
        let path = folder.read_dir().unwrap().next().unwrap().unwrap().path();
        let json = fs::read(&path).unwrap();
        assert!(path.ends_with(format!("schema_{:x}.json", md5::compute(&json))));
        let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
        let placed =
            ["type", "offset", "size"].map(|key| json["types"][0]["fields"][1][key].to_string());
        assert_eq!(placed, ["\"double\"", "1", "16"]);
    }

    #[rstest]
    #[case::neither(1 << 20, u64::MAX, &[178_608])]
    #[case::size(120_000, u64::MAX, &[119_072, 59_536])]
    #[case::age(1 << 20, 0, &[59_536; 3])]
    fn files_rotate(
        #[case] max_file_size: usize,
        #[case] max_file_age_us: u64,
        #[case] sizes: &[u64],
    ) {
        let root = tempfile::tempdir().unwrap();
        let data_root = root.path().to_str().unwrap().into();
        let settings = Settings {
            data_root,
            max_file_size,
            max_file_age_us,
            ..Settings::default()
        };
        let mut writer = Writer::new(
            md5::compute("schema"),
            &settings,
            &Origin {
                id: "../host".into(),
                tag: "tag".into(),
            },
        );
        (0..3).for_each(|_| writer.write(&[1; 100]));
        let files = data_files(root.path());
        assert_eq!(
            files
                .iter()
                .map(|path| path.metadata().unwrap().len())
                .collect::<Vec<_>>(),
            sizes
        );
        assert!(
            files[0].to_str().unwrap().contains("/.._host/tag_"),
            "{files:?}"
        );
    }
}
