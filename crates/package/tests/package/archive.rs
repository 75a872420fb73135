use neutron_package::{Archive, Limits, write_archive};
use neutron_protocol::Code;

use crate::{assert_refused, files};

fn pack(content: &[(&str, &[u8])]) -> Vec<u8> {
    write_archive(&files(content)).unwrap()
}

#[test]
fn files_are_written_depth_first_with_nothing_of_the_time_or_the_machine() {
    let archive = pack(&[("a.txt", b"1"), ("a/z", b"2"), ("B", b"3"), ("a-b/c", b"4")]);
    let (mut rest, mut paths) = (&archive[1..], Vec::new());
    while !rest.is_empty() {
        let (path, after) = rmp::decode::read_str_from_slice(rest).unwrap();
        rest = after;
        let length = rmp::decode::read_bin_len(&mut rest).unwrap() as usize;
        let member = rest.split_off(..length).unwrap();
        assert_eq!(member[..10], [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255]);
        paths.push(path);
    }
    assert_eq!(paths, ["B", "a/z", "a-b/c", "a.txt"]);
}

#[test]
fn an_archive_cut_anywhere_is_invalid() {
    let archive = pack(&[("a", b"one"), ("web/b", &[7; 300])]);
    for length in 0..archive.len() {
        let opened = Archive::open(archive[..length].to_vec(), Limits::REMOTE);
        assert_refused(opened, Code::InvalidArchive, "pack");
    }
}

#[test]
fn a_bomb_is_refused_whether_its_footer_is_honest_or_not() {
    let mut archive = pack(&[("bomb", &vec![0; (16 << 20) + 1])]);
    assert_refused(Archive::open(archive.clone(), Limits::REMOTE), Code::SizeLimit, "`bomb`");

    *archive.last_chunk_mut().unwrap() = 10_u32.to_le_bytes();
    let archive = Archive::open(archive, Limits::REMOTE).unwrap();
    assert_refused(archive.read("bomb"), Code::Decompression, "`bomb`");
}

#[test]
fn neither_reader_nor_writer_takes_a_path_that_escapes_or_hides() {
    let paths =
        ["../x", "a/../../x", "/x", "a//b", "a/", "./a", "a\\b", "a\nb", "a\u{85}", "prototype"];
    for path in paths {
        assert_refused(write_archive(&files(&[(path, b"")])), Code::InvalidPath, "rename");

        let mut archive = pack(&[(&"x".repeat(path.len()), b"")]);
        archive[2..][..path.len()].copy_from_slice(path.as_bytes());
        let refusal = Archive::open(archive, Limits::LOCAL).unwrap_err();
        assert_eq!(refusal.code, Code::InvalidPath, "{path:?}");
        assert!(!refusal.message.contains(char::is_control), "{refusal:?}");
    }
}

#[test]
fn each_limit_admits_its_value_and_no_more() {
    let archive = pack(&[("abc", &[0; 50]), ("d", &[0; 20])]);
    let archive_bytes = archive.len() as u64;
    let exact =
        Limits { archive_bytes, files: 2, path_bytes: 3, file_bytes: 50, unpacked_bytes: 70 };
    Archive::open(archive.clone(), exact).unwrap();
    for (limits, naming) in [
        (Limits { archive_bytes: archive_bytes - 1, ..exact }, "the archive has"),
        (Limits { files: 1, ..exact }, "2 files"),
        (Limits { path_bytes: 2, ..exact }, "the path `abc`"),
        (Limits { file_bytes: 49, ..exact }, "`abc` unpacks"),
        (Limits { unpacked_bytes: 69, ..exact }, "70 bytes"),
    ] {
        assert_refused(Archive::open(archive.clone(), limits), Code::SizeLimit, naming);
    }
}

#[test]
fn the_writer_makes_nothing_that_no_reader_would_take() {
    assert_refused(write_archive(&files(&[(&"a".repeat(4097), b"")])), Code::SizeLimit, "4096");
    let many = (0..=16_384).map(|n| (n.to_string(), Vec::new())).collect();
    assert_refused(write_archive(&many), Code::SizeLimit, "16384");
}
