//! `fetch` against servers on loopback. Every call names a mirror, so no other host is contacted.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::Stdio;
use std::sync::mpsc;

use crate::common::command::*;
use crate::common::files::*;
use crate::common::real_data;
use crate::common::server::*;

fn mnist_file(target: &str) -> Vec<u8> {
    fs::read(real_data("mnist").join(target.rsplit('/').next().unwrap())).unwrap()
}

pub fn serve_mnist(target: &str, connection: &mut TcpStream) {
    let file = mnist_file(target);
    reply(connection, "200 OK", file.len(), &file);
}

#[test]
fn a_failed_fetch_names_each_mirror_and_its_fault() {
    let (root, server) =
        (folder(&[]), Server::start(|_, connection| reply(connection, "403 Forbidden", 0, b"")));
    let reason = format!("{}/cifar-10-python.tar.gz: http status: 403", server.url);
    fails(&mut command(&root, &format!("fetch cifar-10 --mirror {}", server.url)), 1, &reason);
    fails(&mut command(&root, "inspect cache"), 1, "no digits or backgrounds found");
}

#[test]
fn a_fetch_that_must_wait_says_so() {
    let (root, server) = (folder(&[]), Server::start(|_, connection| reply(connection, "404 No", 0, b"")));
    let lock = fs::File::open(put(&root, "mnist/.mnist-overlay-lock", "")).unwrap();
    lock.lock().unwrap();
    let mut fetch = command(&root, &format!("fetch mnist --out . --mirror {}", server.url));
    let mut running = fetch.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(running.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().contains("waiting for another process") && server.requests().is_empty());
    lock.unlock().unwrap();
    assert!(lines.any(|line| line.contains("404")));
    running.wait().unwrap();
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn damage_to_fetched_mnist_is_noticed_without_a_record() {
    let (root, server) = (folder(&[]), Server::start(serve_mnist));
    let fetch = || command(&root, &format!("fetch mnist --out . --mirror {}", server.url));
    succeeds(&mut fetch());
    // That is all that the first release left, too.
    assert_eq!(snapshot(&root).len(), 5, "four files and the lock");
    for (name, mut bytes) in snapshot(&root).into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let name = name.to_str().unwrap();
        for is_damaged in [true, false] {
            bytes[5000] ^= 1;
            put(&root, name, &bytes);
            if is_damaged {
                fails(&mut fetch(), 1, &format!("{name}: this isn't the published file"));
            }
        }
    }
    succeeds(&mut fetch());
    assert_eq!(server.requests().len(), 4);
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn eight_ranks_download_once_and_the_other_commands_use_it() {
    let (root, server) = (folder(&[]), Server::start(serve_mnist));
    let fetch = || {
        let output = command(&root, &format!("fetch mnist --mirror {}", server.url)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let folders =
        std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(fetch)).map(|rank| rank.join().unwrap()));
    assert!(folders.iter().chain([&fetch()]).all(|folder| folder.ends_with("cache/mnist-overlay/mnist\n")));
    assert_eq!(server.requests().len(), 4);

    assert_eq!(succeeds(&mut command(&root, "inspect cache")).matches("yes").count(), 2);
    succeeds(&mut command(&root, "export --split test --method plain --out fetched"));
    succeeds(
        command(&root, "export --split test --method plain --out packed --digits").arg(real_data("mnist")),
    );
    assert!(snapshot(root.path().join("fetched")) == snapshot(root.path().join("packed")));
    fails(&mut command(&root, "bench"), 1, "fetch cifar-10");
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn a_killed_download_leaves_nothing_that_looks_complete() {
    let (root, (halfway, reached)) = (folder(&[]), mpsc::channel());
    let stalling = Server::start(move |target, connection| {
        let file = mnist_file(target);
        reply(connection, "200 OK", file.len(), &file[..file.len() - 1]);
        halfway.send(()).unwrap();
        stall(connection);
    });
    let mut running =
        command(&root, &format!("fetch mnist --out here --mirror {}", stalling.url)).spawn().unwrap();
    reached.recv().unwrap();
    running.kill().and_then(|()| running.wait()).unwrap();
    fails(&mut command(&root, "inspect here"), 1, "no digits");

    succeeds(&mut command(
        &root,
        &format!("fetch mnist --out here --mirror {}", Server::start(serve_mnist).url),
    ));
    assert_eq!(snapshot(root.path().join("here")).iter().filter(|(_, bytes)| !bytes.is_empty()).count(), 4);
}

#[test]
#[ignore = "needs MNIST_OVERLAY_DATA"]
fn the_proxy_variables_are_honoured() {
    let (root, mirror) = (folder(&[]), Server::start(serve_mnist));
    let proxy = Server::start(|target, connection| {
        if target.starts_with("http://") {
            return serve_mnist(target, connection);
        }
        std::io::Write::write_all(connection, b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        serve_mnist(&read_request(connection).unwrap(), connection);
    });
    let fetch = |out| command(&root, &format!("fetch mnist --out {out} --mirror {}", mirror.url));
    succeeds(fetch("a").env("http_proxy", &proxy.url));
    assert_eq!((proxy.requests().len(), mirror.requests().len()), (4, 0));
    succeeds(fetch("b").env("http_proxy", &proxy.url).env("no_proxy", "127.0.0.1"));
    assert_eq!((proxy.requests().len(), mirror.requests().len()), (4, 4));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs MNIST_OVERLAY_DATA and openssl"]
fn https_trusts_the_systems_certificates_and_no_others() {
    let root = folder(&[]);
    for name in ["ours", "theirs"] {
        let request = format!(
            "req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        assert!(isolated("openssl", &root).args(request.split(' ')).output().unwrap().status.success());
    }
    let mut server = isolated("openssl", real_data("mnist"));
    server.args(["s_server", "-WWW", "-accept", "127.0.0.1:0", "-cert"]).arg(root.path().join("ours.pem"));
    let mut server = server
        .arg("-key")
        .arg(root.path().join("ours.key"))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = lines.find_map(|line| Some(line.ok()?.strip_prefix("ACCEPT ")?.to_owned())).unwrap();

    let [distrusted, trusted] = ["theirs.pem", "ours.pem"].map(|store| {
        let mut fetch = command(&root, &format!("fetch mnist --mirror https://{address}"));
        fetch.env("SSL_CERT_FILE", store).env_remove("SSL_CERT_DIR").output().unwrap()
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(String::from_utf8_lossy(&distrusted.stderr).contains("certificate"), "{distrusted:?}");
    assert!(trusted.status.success(), "{trusted:?}");
}
