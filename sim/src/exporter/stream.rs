//! One buffer, and the outputs that it feeds.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::faults::{dts, file as fault};
use super::files::DataFiles;
use super::frame::{PAGE_HEADER, page_size};
use super::ipc::Link;
use super::page::{self, ENTRY_HEADER, Kind};
use super::schema::Started;
use super::settings::DEFAULT_BUF_SIZE;
use super::{quirks, warn};

/// The largest page, whatever buffer size is asked for.
pub const MAX_PAGE: usize = 64 << 20;

/// Who publishes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Origin {
    pub id: String,
    pub tag: String,
}

pub struct Stream {
    schema: Arc<Started>,
    origin: Origin,
    capacity: usize,
    page: Vec<u8>,
    files: Option<DataFiles>,
    pub link: Option<Link>,
}

impl Stream {
    pub fn open(schema: Arc<Started>, origin: Origin) -> Self {
        let Started {
            description,
            settings,
            ..
        } = &*schema;
        let files = settings
            .writes_files()
            .then(|| DataFiles::new(description, settings, &origin));
        let files = files.and_then(|files| {
            files
                .map_err(|error| warn(format_args!("no data file is written: {error}")))
                .ok()
        });
        let link = settings
            .ipc
            .then(|| Link::open(description, settings, &origin));
        let size = if fault::BUFFER_SIZE_IGNORED.active() {
            DEFAULT_BUF_SIZE
        } else {
            settings.buf_size
        };
        let size = size.min(MAX_PAGE as u64) as usize;
        let capacity = if quirks::FILE_SMALL_USABLE_BUFFER.active() {
            size / 2
        } else {
            page_size(size).saturating_sub(PAGE_HEADER)
        };
        Self {
            schema,
            origin,
            capacity,
            page: Vec::new(),
            files,
            link,
        }
    }

    /// The largest payload that fits an empty buffer.
    pub fn max_payload(&self) -> usize {
        self.capacity.saturating_sub(ENTRY_HEADER)
    }

    pub fn is_empty(&self) -> bool {
        self.page.is_empty()
    }

    pub fn has_room(&self, payload: usize) -> bool {
        self.page.is_empty() || self.page.len() + ENTRY_HEADER + payload <= self.capacity
    }

    /// Whether pages leave the process other than through files.
    pub fn is_networked(&self) -> bool {
        self.link.is_some() || !self.schema.outputs.is_empty()
    }

    /// Buffers one entry, after delivering the buffer if it is full, and returns the stored payload.
    pub fn push(&mut self, kind: Kind, parts: &[&[u8]]) -> &mut [u8] {
        if !self.has_room(kind.room(parts.iter().map(|part| part.len()).sum()))
            && !fault::FULL_BUFFER_WAITS.active()
        {
            self.flush();
        }
        page::append(&mut self.page, kind, parts)
    }

    pub fn push_opaque(&mut self, app_id: &[u8; 16], user: [u64; 2], data: &[u8]) {
        self.push(
            Kind::Opaque,
            &[app_id, &user[0].to_le_bytes(), &user[1].to_le_bytes(), data],
        );
    }

    pub fn max_opaque_size(&self) -> usize {
        let limit = page::max_opaque_size(self.max_payload());
        if quirks::FILE_SMALL_OPAQUE_LIMIT.active() {
            limit.min(1000)
        } else {
            limit
        }
    }

    pub fn flush(&mut self) {
        self.deliver_buffer();
        self.discard();
    }

    /// A flush that the caller asked for.
    pub fn flush_on_request(&mut self) {
        if quirks::FILE_SLOW_FLUSH.active() {
            std::thread::sleep(Duration::from_millis(200));
        }
        self.deliver_buffer();
        if !fault::FLUSH_KEEPS_BUFFER.active() {
            self.discard();
        }
    }

    pub fn discard(&mut self) {
        self.page.clear();
    }

    fn deliver_buffer(&mut self) {
        let page = std::mem::take(&mut self.page);
        self.deliver(&page);
        self.page = page;
    }

    /// Hands a page to every output.
    pub fn deliver(&mut self, page: &[u8]) {
        if page.is_empty() {
            return;
        }
        let missed = self.link.as_mut().is_some_and(|link| !link.send(page));
        if missed && dts::ABSENCE_BLOCKS_FILES.active() {
            return;
        }
        if let Some(files) = &mut self.files {
            files.write(page);
        }
        self.schema
            .outputs
            .publish(&self.schema.description, &self.origin, page);
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if dts::DESTROY_SKIPS_IPC.active() {
            self.link = None;
        }
        self.flush();
    }
}
