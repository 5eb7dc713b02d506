//! Pages as they lie in a data file. Their size is CollectX's; their form is our own.

use bytes::{Buf, BufMut};

use super::{now_us, page, quirks};

const MAGIC: &[u8; 8] = b"HILPAGE2";
/// The magic, the time of writing, the schema's digest, and how many bytes are stored and used.
pub const PAGE_HEADER: usize = 40;
const BLOCK: usize = 4096;
/// A larger page is not filled up, to spare the disk.
const MAX_WHOLE_PAGE: usize = 1 << 20;
/// A buffer of 60000 bytes was seen to give pages of 59536.
const RESERVED: usize = 464;

/// The size of a page of this buffer. One as small as in NVIDIA's sample must still hold a record.
pub fn page_size(buffer_size: usize) -> usize {
    buffer_size - RESERVED.min(buffer_size / 128)
}

/// Writes each page from the same memory, which is never cleared.
pub struct Framer {
    schema: md5::Digest,
    /// The least content that is stored, used or not.
    stored: usize,
    memory: Vec<u8>,
}

impl Framer {
    pub fn new(schema: md5::Digest, buffer_size: u64) -> Self {
        let buffer_size = buffer_size.min(MAX_WHOLE_PAGE as u64) as usize;
        let size = if quirks::FILE_PADDED_PAGES.active() {
            buffer_size
        } else if quirks::FILE_SHORT_PAGES.active() {
            0
        } else {
            page_size(buffer_size)
        };
        Self {
            schema,
            stored: size.saturating_sub(PAGE_HEADER),
            memory: Vec::new(),
        }
    }

    pub fn frame(&mut self, page: &[u8], out: &mut Vec<u8>) {
        let stored = self.stored.max(page.len());
        self.memory.resize(self.memory.len().max(stored), 0);
        page::lay_over(page, &mut self.memory);
        if quirks::FILE_PADDED_PAGES.active() {
            self.memory[page.len()..].fill(0);
        }
        let block = if quirks::FILE_SPLIT_RECORDS.active() {
            BLOCK - PAGE_HEADER
        } else {
            usize::MAX
        };
        let mut left = page.len();
        out.clear();
        for part in self.memory[..stored].chunks(block) {
            let used = left.min(part.len());
            left -= used;
            out.put_slice(MAGIC);
            out.put_u64_le(now_us());
            out.put_slice(&self.schema.0);
            out.put_u32_le(part.len() as u32);
            out.put_u32_le(used as u32);
            if quirks::FILE_NOT_VERBATIM.active() {
                out.extend(part.iter().map(|byte| byte.rotate_left(3) ^ 0x5a));
            } else {
                out.put_slice(part);
            }
        }
    }
}

/// The digest of a file's schema, and the used parts of its pages joined.
pub fn unframe(mut file: &[u8]) -> Option<(md5::Digest, Vec<u8>)> {
    let (mut schema, mut content) = (None, Vec::new());
    while !file.is_empty() {
        let mut header = file.split_off(..PAGE_HEADER)?.strip_prefix(MAGIC)?;
        header.advance(size_of::<u64>());
        header.copy_to_slice(schema.insert([0; 16]));
        let (stored, used) = (header.get_u32_le() as usize, header.get_u32_le() as usize);
        content.extend_from_slice(file.split_off(..stored)?.get(..used)?);
    }
    if quirks::FILE_NOT_VERBATIM.active() {
        for byte in &mut content {
            *byte = (*byte ^ 0x5a).rotate_right(3);
        }
    }
    Some((md5::Digest(schema?), content))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_written_whole_with_what_the_last_one_left() {
        let (schema, mut framed) = (md5::compute("schema"), Vec::new());
        let mut framer = Framer::new(schema, 60_000);
        framer.frame(b"a long page", &mut framed);
        framer.frame(b"short", &mut framed);
        assert_eq!(framed.len(), 59_536);
        assert!(framed[PAGE_HEADER..].starts_with(b"shortg page\0"));
        assert_eq!(unframe(&framed), Some((schema, b"short".to_vec())));
        assert_eq!(unframe(&framed[..1000]), None);
    }
}
