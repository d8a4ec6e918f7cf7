//! Against servers on loopback, with made-up files in place of the catalog's.

#[path = "../../tests/suite/common/files.rs"]
#[expect(dead_code, reason = "the other formats are for the suite")]
mod files;
#[path = "../../tests/suite/common/server.rs"]
mod server;

use std::net::TcpStream;

use files::*;
use server::*;
use sha2::{Digest, Sha256};

use super::catalog::Packed;
use super::*;
use crate::source::Cifar;
use crate::{Backgrounds, ErrorKind, Split};

fn unpacked() -> Vec<u8> {
    idx(8, &[1000], &label_bytes(1000, 251))
}

fn serve(_: &str, connection: &mut TcpStream) {
    let file = gzip(&unpacked());
    reply(connection, "200 OK", file.len(), &file);
}

/// Downloads files of these `names`, which must all equal `file`.
fn get(download: Download, names: &[&str], file: &[u8], content: Packed) -> Result<PathBuf> {
    assert!(!download.mirrors.is_empty(), "tests never contact a public mirror");
    let sha256: String = Sha256::digest(file).iter().map(|byte| format!("{byte:02x}")).collect();
    let files: Vec<_> =
        names.iter().map(|name| Remote { name, size: file.len() as u64, sha256: &sha256, content }).collect();
    download.get(&files, None)
}

fn get_two(download: Download) -> Result<PathBuf> {
    get(download, &["a.gz", "b.gz"], &gzip(&unpacked()), Packed::Idx(1008))
}

fn from<'a>(root: &tempfile::TempDir, servers: &[&Server]) -> Download<'a> {
    let download = Download::new(Dataset::Mnist).root(root.path());
    servers.iter().fold(download, |download, server| download.mirror(&server.url))
}

#[test]
fn each_kind_of_fault_moves_on_to_the_next_mirror() {
    let len = gzip(&unpacked()).len();
    let faults = [
        (Server::start(|_, connection| reply(connection, "404 Not Found", 0, b"")), "404"),
        (Server::start(|_, _| ()), "io: "),
        (Server::start(|_, connection| stall(connection)), "timeout"),
        (
            Server::start(move |_, connection| (reply(connection, "200 OK", len, b"x"), stall(connection)).1),
            "timeout",
        ),
        (Server::start(move |_, connection| reply(connection, "200 OK", len, &vec![0; len])), "SHA-256"),
        (Server::start(|_, connection| reply(connection, "200 OK", 6, b"<html>")), "sent 6 of"),
        (Server::start(|_, connection| reply(connection, "200 OK", 1 << 40, &[0; 9999])), "more than"),
    ];
    for (faulty, reason) in faults {
        let (root, good, patience) = (folder(&[]), Server::start(serve), Duration::from_millis(500));
        let error = get_two(from(&root, &[&faulty]).stall_timeout(patience)).unwrap_err();
        assert!(error.kind() == ErrorKind::Download && error.to_string().contains(reason), "{error}");
        assert!(snapshot(&root).iter().all(|(_, bytes)| bytes.is_empty()));

        let stored = get_two(from(&root, &[&faulty, &good]).stall_timeout(patience)).unwrap();
        assert_eq!(std::fs::read(stored.join("b")).unwrap(), unpacked());
        assert_eq!(faulty.requests(), ["/a.gz", "/a.gz"], "a mirror that failed goes to the back");
    }
}

#[test]
fn redirects_are_followed_and_progress_adds_up() {
    let (root, real, mut reports) = (folder(&[]), Server::start(serve), Vec::new());
    let moved = format!("302 Found\r\nLocation: {}/new", real.url);
    let old = Server::start(move |target, connection| reply(connection, &format!("{moved}{target}"), 0, b""));
    get_two(from(&root, &[&old]).progress(|done, total| reports.push((done, total)))).unwrap();
    let total = 2 * gzip(&unpacked()).len() as u64;
    assert!(reports.is_sorted() && reports.len() >= 2 && reports.last() == Some(&(total, total)));
    assert_eq!(real.requests(), ["/new/a.gz", "/new/b.gz"]);
}

#[test]
fn eight_at_once_download_once() {
    let (root, server) = (folder(&[]), Server::start(serve));
    std::thread::scope(|scope| {
        (0..8).for_each(|_| _ = scope.spawn(|| get_two(from(&root, &[&server])).unwrap()))
    });
    assert_eq!(server.requests(), ["/a.gz", "/b.gz"]);
}

#[test]
fn a_partial_folder_is_completed_only_if_its_files_are_the_published_ones() {
    let server = Server::start(serve);
    for (foreign, reason) in [(&[7; 1008][..], "isn't the published file"), (b"short", "instead of 1008")] {
        let root = folder(&[("mnist/b", foreign)]);
        assert!(get_two(from(&root, &[&server])).unwrap_err().to_string().contains(reason));
        assert_eq!(std::fs::read(root.path().join("mnist/b")).unwrap(), foreign);
        assert!(!root.path().join("mnist/a").exists());
    }
    let root = folder(&[("mnist/b", &unpacked())]);
    assert_eq!(std::fs::read(get_two(from(&root, &[&server])).unwrap().join("a")).unwrap(), unpacked());
}

#[test]
fn a_mirrors_password_stays_out_of_errors() {
    let (root, server) = (folder(&[]), Server::start(|_, connection| reply(connection, "401 No", 0, b"")));
    let error =
        get_two(from(&root, &[]).mirror(server.url.replace("//", "//me:secret@"))).unwrap_err().to_string();
    assert!(error.contains(&server.url) && !error.contains("secret"), "{error}");
}

#[test]
fn cifar_pickles_are_stored_in_the_binary_layout() {
    let (pixels, coarse, fine): (Vec<u8>, _, _) =
        ((0..2 * 3072).map(|at| (at % 251) as u8).collect(), [3, 9], [50, 99]);
    let (ten, hundred) = (
        cifar_pickle(&[("labels", &coarse)], &pixels),
        cifar_pickle(&[("fine_labels", &fine), ("coarse_labels", &coarse)], &pixels),
    );
    for (cifar, pickle, binary, meta) in [
        (Cifar::Ten, ten, cifar_binary(&[&coarse], &pixels), names_pickle("label_names", 10)),
        (
            Cifar::Hundred,
            hundred,
            cifar_binary(&[&coarse, &fine], &pixels),
            names_pickle("fine_label_names", 100),
        ),
    ] {
        let batches = [cifar.batch_names(Split::Train), cifar.batch_names(Split::Test)].concat();
        let members: Vec<_> = batches
            .iter()
            .map(|&name| (name, &pickle[..]))
            .chain([(cifar.name_files()[1], &meta[..])])
            .collect();
        let (root, archive) = (folder(&[]), gzip(&tar(&members)));
        let served = archive.clone();
        let server = Server::start(move |_, connection| reply(connection, "200 OK", served.len(), &served));
        let stored = get(from(&root, &[&server]), &["cifar.tar.gz"], &archive, Packed::Cifar(cifar)).unwrap();

        let paths: Vec<_> = batches.iter().map(|name| stored.join(format!("{name}.bin"))).collect();
        assert!(paths.iter().all(|path| std::fs::read(path).unwrap() == binary));
        assert_eq!(Backgrounds::from_files(paths).unwrap().class_names(), class_names(cifar.classes()));
    }
}
