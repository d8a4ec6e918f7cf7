//! Against servers on loopback, with made-up files in place of the catalog's.

#[path = "../../tests/suite/common/files.rs"]
#[expect(dead_code, reason = "the other formats are for the suite")]
mod files;
#[path = "../../tests/suite/common/server.rs"]
mod server;

use std::error::Error as _;
use std::fs;
use std::io::Write;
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
    get_through(None, download, names, file, content)
}

fn get_through(
    proxy: Option<Proxy>,
    download: Download,
    names: &[&str],
    file: &[u8],
    content: Packed,
) -> Result<PathBuf> {
    assert!(!download.mirrors.is_empty(), "tests never contact a public mirror");
    let (size, sha256) = (file.len() as u64, &checksums::hex(&Sha256::digest(file)));
    // As in the catalog, only some unpacked files have a known hash.
    let unpacked = &[("known", &*checksums::hex(&Sha256::digest(unpacked())))];
    let files: Vec<_> = names.iter().map(|name| Remote { name, size, sha256, content, unpacked }).collect();
    download.get(&files, proxy)
}

/// Sends `bytes` in pieces of `piece`, one every 20 ms, until the client hangs up.
fn dribble(connection: &mut TcpStream, bytes: &[u8], piece: usize) {
    let _ = bytes.chunks(piece).try_for_each(|piece| {
        std::thread::sleep(Duration::from_millis(20));
        connection.write_all(piece)
    });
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
        (
            Server::start(|_, connection| {
                dribble(connection, &[b"HTTP/1.1 200 OK\r\nA: ", &[b'a'; 999][..]].concat(), 1)
            }),
            "timeout",
        ),
        (
            Server::start(move |_, connection| {
                reply(connection, "200 OK", len, b"");
                dribble(connection, &gzip(&unpacked()), 1);
            }),
            "bytes a second",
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
        assert_eq!(fs::read(stored.join("b")).unwrap(), unpacked());
        assert_eq!(faulty.requests(), ["/a.gz", "/a.gz"], "a mirror that failed goes to the back");
    }
}

#[test]
fn a_slow_mirror_makes_way_but_is_used_if_no_other_delivers() {
    // 10 kB a second, which lies between the two limits. Gzip can't shrink hashes.
    let content: Vec<u8> = (0..300u32).flat_map(|at| Sha256::digest(at.to_le_bytes())).collect();
    let file = gzip(&idx(8, &[9600], &content));
    let (slowly, quickly) = (file.clone(), file.clone());
    let slow = Server::start(move |_, connection| {
        reply(connection, "200 OK", slowly.len(), b"");
        dribble(connection, &slowly, 200);
    });
    let quick = Server::start(move |_, connection| reply(connection, "200 OK", quickly.len(), &quickly));
    let broken = Server::start(|_, connection| reply(connection, "404 Not Found", 0, b""));
    for (servers, slow_requests) in [(&[&slow][..], 1), (&[&slow, &quick], 2), (&[&slow, &broken], 4)] {
        let root = folder(&[]);
        let download = from(&root, servers).stall_timeout(Duration::from_millis(500));
        get(download, &["a.gz"], &file, Packed::Idx(9608)).unwrap();
        assert_eq!(slow.requests().len(), slow_requests);
    }
    assert_eq!((quick.requests().len(), broken.requests().len()), (1, 1));
}

#[test]
fn a_wait_for_another_download_is_announced() {
    let (root, server, mut heard) = (folder(&[]), Server::start(serve), Vec::new());
    let mut other = Staging::try_lock(&root.path().join("mnist")).unwrap();
    get_two(from(&root, &[&server]).notices(|notice| {
        heard.push(notice.to_owned());
        drop(other.take());
    }))
    .unwrap();
    assert!(heard.len() == 1 && heard[0].contains("waiting for another process"), "{heard:?}");
}

#[test]
fn damage_to_a_stored_file_is_noticed_and_only_that_file_is_fetched_again() {
    for name in ["known", "recorded"] {
        let (root, server, mut damaged) = (folder(&[]), Server::start(serve), unpacked());
        let fetch = || {
            get(from(&root, &[&server]), &["known.gz", "recorded.gz"], &gzip(&unpacked()), Packed::Idx(1008))
        };
        damaged[500..600].fill(0);
        let path = put(fetch().unwrap(), name, &damaged);
        let error = fetch().unwrap_err();
        assert!(error.path() == Some(&path) && error.to_string().contains("damaged"), "{error}");
        assert_eq!(fs::read(&path).unwrap(), damaged);

        fs::remove_file(&path).unwrap();
        fetch().unwrap();
        assert_eq!(fs::read(&path).unwrap(), unpacked());
        assert_eq!(server.requests()[2..], [format!("/{name}.gz")]);
    }
}

#[test]
fn a_folder_from_the_first_release_opens_offline_and_says_what_is_unchecked() {
    let (file, server) = (unpacked(), Server::start(serve));
    let root = folder(&[("mnist/known", &file), ("mnist/a", &file), ("mnist/b", &file)]);
    let notices = |names: &[&str]| {
        let mut heard = String::new();
        let download = from(&root, &[&server]).notices(|notice| heard += notice);
        get(download, names, &gzip(&file), Packed::Idx(1008)).unwrap();
        heard
    };
    assert_eq!(notices(&["known.gz"]), "");
    assert!(notices(&["a.gz", "b.gz"]).contains("only their sizes were checked"));
    assert!(server.requests().is_empty() && snapshot(&root).len() == 3, "not even a lock file is written");

    fs::remove_file(root.path().join("mnist/a")).unwrap();
    assert_eq!([notices(&["a.gz", "b.gz"]), notices(&["a.gz", "b.gz"])], ["", ""]);
    assert_eq!(server.requests(), ["/b.gz", "/a.gz"]);
}

#[test]
fn a_file_deleted_during_the_download_is_an_error() {
    let (root, server) = (folder(&[]), Server::start(serve));
    let download = from(&root, &[&server]).progress(|_, _| _ = fs::remove_file(root.path().join("mnist/a")));
    assert!(get_two(download).unwrap_err().to_string().contains("a: this was deleted during"));
}

#[test]
fn a_failure_names_the_proxy_that_was_used_but_not_its_password() {
    let [mirror, proxy] =
        [(); 2].map(|()| Server::start(|_, connection| reply(connection, "403 No", 0, b"")));
    let address = proxy.url.trim_start_matches("http://");
    let port = address.rsplit(':').next().unwrap().parse().unwrap();
    for (bypassed, is_used) in [("localhost", true), ("127.0.0.1", false)] {
        let settings = Proxy::builder(ureq::ProxyProtocol::Http).host("127.0.0.1").port(port);
        let settings = settings.username("me").password("secret").no_proxy(bypassed).build().unwrap();
        let root = folder(&[]);
        let error =
            get_through(Some(settings), from(&root, &[&mirror]), &["a.gz"], b"", Packed::Idx(0)).unwrap_err();
        assert_eq!(error.to_string().contains(&format!("through the proxy {address}")), is_used, "{error}");
        assert!(!error.to_string().contains("secret"));
        let cause = error.source().unwrap().source().unwrap();
        assert!(matches!(cause.downcast_ref(), Some(ureq::Error::StatusCode(403))), "{cause}");
    }
    assert_eq!((proxy.requests().len(), mirror.requests().len()), (1, 1));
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
        assert_eq!(fs::read(root.path().join("mnist/b")).unwrap(), foreign);
        assert!(!root.path().join("mnist/a").exists());
    }
    let root = folder(&[("mnist/b", &unpacked())]);
    assert_eq!(fs::read(get_two(from(&root, &[&server])).unwrap().join("a")).unwrap(), unpacked());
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
        assert!(paths.iter().all(|path| fs::read(path).unwrap() == binary));
        assert_eq!(Backgrounds::from_files(paths).unwrap().class_names(), class_names(cifar.classes()));
    }
}
