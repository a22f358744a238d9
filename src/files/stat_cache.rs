//! Remembers what a folder's files hashed to, so that a scan reads only those that changed.
//!
//! A file's key covers its path, size, and the time of its last change as the system keeps it. Unlike the time of
//! modification, no program can set that back.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use git2::Oid;

use super::{ObjectId, Result, disk};

const KEY_BYTES: usize = 8;
const RECORD_BYTES: usize = KEY_BYTES + 20;

pub(super) type StatCache = HashMap<u64, ObjectId>;

/// A cache that cannot be read or is damaged is empty, which only costs time.
pub(super) fn load(path: &Path) -> StatCache {
    let file = fs::read(path).unwrap_or_default();
    let whole = file.split_last_chunk().filter(|(bytes, checksum)| crc32fast::hash(bytes).to_le_bytes() == **checksum);
    let Some((bytes, _)) = whole else { return StatCache::new() };
    let mut cache = StatCache::with_capacity(bytes.len() / RECORD_BYTES);
    cache.extend(bytes.chunks_exact(RECORD_BYTES).filter_map(|record| {
        let (key, id) = record.split_first_chunk::<KEY_BYTES>()?;
        Some((u64::from_le_bytes(*key), ObjectId(Oid::from_bytes(id).ok()?)))
    }));
    cache
}

pub(super) fn save(path: &Path, records: impl IntoIterator<Item = (u64, ObjectId)>) -> Result<()> {
    let mut bytes = Vec::new();
    for (key, id) in records {
        bytes.extend(key.to_le_bytes());
        bytes.extend(id.0.as_bytes());
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    disk::write_atomically(path, &bytes)
}

pub(super) fn key_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Makes the keys for one folder's files.
pub(super) struct FileKeys {
    scan_began: Duration,
    #[cfg(windows)]
    change_times: HashMap<std::ffi::OsString, Duration>,
}

impl FileKeys {
    pub fn new(#[cfg_attr(unix, expect(unused_variables))] folder: &Path, scan_began: SystemTime) -> Self {
        Self {
            scan_began: scan_began.duration_since(UNIX_EPOCH).unwrap_or_default(),
            #[cfg(windows)]
            change_times: change_times(folder),
        }
    }

    /// `None` for a file so new that one more edit could get the same time.
    pub fn key(&self, path: &str, name: &OsStr, metadata: &Metadata) -> Option<u64> {
        let changed = self.change_time(name, metadata)?;
        // Clocks tick every 16 ms at most. FAT counts in hundredths of a second at best, and in two seconds at worst.
        let is_coarse = changed.subsec_nanos() % 10_000_000 == 0;
        let tick = Duration::from_millis(if is_coarse { 2000 } else { 20 });
        if changed + tick > self.scan_began {
            return None;
        }
        Some(key_of((path, metadata.len(), metadata.modified().ok(), changed)))
    }

    #[cfg(unix)]
    fn change_time(&self, _name: &OsStr, metadata: &Metadata) -> Option<Duration> {
        use std::os::unix::fs::MetadataExt;
        Some(Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?))
    }

    #[cfg(windows)]
    fn change_time(&self, name: &OsStr, metadata: &Metadata) -> Option<Duration> {
        // FAT keeps no time of change.
        self.change_times.get(name).copied().or_else(|| metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok())
    }
}

/// The standard library does not tell a file's time of change on Windows, so this lists the folder once more.
#[cfg(windows)]
fn change_times(folder: &Path) -> HashMap<std::ffi::OsString, Duration> {
    use std::os::windows::ffi::OsStringExt;
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Storage::FileSystem::{
        FILE_FLAG_BACKUP_SEMANTICS, FILE_FULL_DIR_INFO, FileFullDirectoryInfo, GetFileInformationByHandleEx,
    };

    /// Windows counts tenths of microseconds since 1601.
    const TICKS_UNTIL_1970: i64 = 116_444_736_000_000_000;

    let mut times = HashMap::new();
    let Ok(handle) = fs::File::options().read(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(folder) else {
        return times;
    };
    let mut buffer = vec![0u64; 8192];
    let size = size_of_val(buffer.as_slice()) as u32;
    let start = buffer.as_mut_ptr();
    // SAFETY: the buffer has `size` bytes. Each successful call fills it with a chain of whole records, each followed
    // by its name, of which the last has the offset 0.
    unsafe {
        while GetFileInformationByHandleEx(handle.as_raw_handle(), FileFullDirectoryInfo, start.cast(), size) != 0 {
            let mut place: *const FILE_FULL_DIR_INFO = start.cast();
            loop {
                let record = place.read_unaligned();
                let letters: *const u16 = (&raw const (*place).FileName).cast();
                let length = record.FileNameLength as usize / 2;
                let name: Vec<u16> = (0..length).map(|index| letters.add(index).read_unaligned()).collect();
                if let Ok(ticks) = u64::try_from(record.ChangeTime - TICKS_UNTIL_1970) {
                    times.insert(std::ffi::OsString::from_wide(&name), Duration::from_nanos(ticks.saturating_mul(100)));
                }
                if record.NextEntryOffset == 0 {
                    break;
                }
                place = place.byte_add(record.NextEntryOffset as usize);
            }
        }
    }
    times
}
