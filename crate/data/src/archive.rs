//! Reads and writes ZIP files.

use std::io::{Cursor, Read, Seek, SeekFrom, Write};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use emberlens_protocol::{Error, Result, is_litter, limits};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// Hands each file to `take`, with its path inside the archive, and returns what could not be read.
pub fn unpack(
    name: &str,
    mut reader: impl Read + Seek,
    mut take: impl FnMut(&str, &mut dyn Read) -> std::io::Result<()>,
) -> Result<Vec<Error>> {
    let file = name.to_owned();
    let limit = limits::ARCHIVE_BYTES.max(2 * reader.seek(SeekFrom::End(0)).unwrap_or(0));
    let mut archive = ZipArchive::new(reader).map_err(|_| Error::DamagedFile { file: file.clone() })?;
    if archive.len() > limits::FILES {
        return Err(Error::TooManyFiles { files: archive.len() as u64 });
    }
    let entries = || (0..archive.len()).filter_map(|index| archive.by_index_data(index).ok());
    if entries().any(|entry| entry.encrypted()) {
        return Err(Error::EncryptedArchive { file });
    }
    if entries().map(|entry| u128::from(entry.size())).sum::<u128>() > limit.into() {
        return Err(Error::FileTooLarge { file, limit });
    }
    // Windows writes names in the local code page, and does not say which.
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&archive.file_names_raw().collect::<Vec<_>>().join(&b'\n'), true);
    let encoding = detector.guess(None, Utf8Detection::Allow);
    let paths: Vec<_> = archive.file_names_raw().map(|raw| encoding.decode(raw).0.replace('\\', "/")).collect();
    let mut skipped = Vec::new();
    for (index, path) in paths.iter().enumerate().filter(|(_, path)| !path.ends_with('/') && !is_litter(path)) {
        let read = archive.by_index(index).map_err(std::io::Error::from).and_then(|entry| {
            // Reading one byte past the stated size reaches the checksum, yet a false size cannot fill the memory.
            let limit = entry.size() + 1;
            take(path, &mut entry.take(limit))
        });
        if read.is_err() {
            skipped.push(Error::DamagedFile { file: format!("{name}/{path}") });
        }
    }
    Ok(skipped)
}

pub fn pack(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let write = || -> zip::result::ZipResult<_> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in files {
            archive.start_file(path, SimpleFileOptions::default().compression_level(Some(1)))?;
            archive.write_all(&bytes)?;
        }
        archive.finish()
    };
    write().expect("the names differ, and memory takes any write").into_inner()
}

/// Streams files of the given sizes, which follow each other in `contents`. Pictures and video are compressed already.
pub fn store(
    files: impl IntoIterator<Item = (String, u64)>,
    mut contents: impl Read,
    target: impl Write,
) -> Result<()> {
    let mut archive = ZipWriter::new_stream(target);
    for (path, size) in files {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        let started =
            archive.start_file(&path, options.large_file(size >= u32::MAX.into())).map_err(std::io::Error::from);
        if started.and_then(|()| std::io::copy(&mut contents.by_ref().take(size), &mut archive)).ok() != Some(size) {
            return Err(Error::DamagedFile { file: path });
        }
    }
    archive.finish().expect("the target takes any write");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contents(archive: Vec<u8>) -> (Vec<String>, Vec<Error>) {
        let mut paths = Vec::new();
        let skipped = unpack("a.zip", Cursor::new(archive), |path, entry| {
            entry.read_to_end(&mut Vec::new())?;
            paths.push(path.to_owned());
            Ok(())
        });
        (paths, skipped.unwrap())
    }

    #[test]
    fn names_stay_intact_and_litter_is_ignored() {
        let names = ["正常/écran #1 %.jpg", "正常/Thumbs.db", "__MACOSX/正常/._a.jpg", ".DS_Store"];
        assert_eq!(contents(pack(names.map(|name| (name.into(), vec![1])))), (vec![names[0].to_owned()], vec![]));
    }

    #[test]
    fn names_from_chinese_windows_are_read() {
        let name = "燃烧线正常/火焰图像.jpg";
        let raw = encoding_rs::GBK.encode(name).0;
        let stand_in = "x".repeat(raw.len());
        let mut archive = pack([(stand_in.clone(), vec![1])]);
        while let Some(start) = archive.windows(raw.len()).position(|window| window == stand_in.as_bytes()) {
            archive[start..start + raw.len()].copy_from_slice(&raw);
        }
        assert_eq!(contents(archive).0, [name]);
    }

    #[test]
    fn a_damaged_entry_is_listed_and_the_rest_is_read() {
        let mut archive = pack([("a".into(), (0..=255).collect()), ("b".into(), vec![2])]);
        archive[60] ^= 0x55;
        assert_eq!(contents(archive), (vec!["b".to_owned()], vec![Error::DamagedFile { file: "a.zip/a".into() }]));
    }
}
