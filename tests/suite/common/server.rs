//! A small HTTP server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `respond` gets each request's target, and the connection to answer on.
    pub fn start(respond: impl Fn(&str, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, respond) = (server.requests.clone(), Arc::new(respond));
        thread::spawn(move || {
            for mut connection in listener.incoming().flatten() {
                let (requests, respond) = (requests.clone(), respond.clone());
                thread::spawn(move || {
                    let Some(target) = read_request(&connection) else { return };
                    requests.lock().unwrap().push(target.clone());
                    respond(&target, &mut connection);
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// Reads a request's head, and returns its target.
pub fn read_request(connection: &TcpStream) -> Option<String> {
    let lines = BufReader::new(connection).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    Some(head.first()?.split(' ').nth(1)?.to_owned())
}

/// Announces `len` bytes, and sends `body`. The client may hang up at any time.
pub fn reply(connection: &mut TcpStream, status: &str, len: usize, body: &[u8]) {
    let head = format!("HTTP/1.1 {status}\r\nContent-Length: {len}\r\nConnection: close\r\n\r\n");
    let _ = connection.write_all(&[head.as_bytes(), body].concat());
}

/// Says nothing more until the client hangs up.
pub fn stall(connection: &mut TcpStream) {
    let _ = connection.read(&mut [0]);
}
