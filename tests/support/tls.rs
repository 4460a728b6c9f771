//! A private CA, and one certificate from it that serves both servers and clients.

use std::path::PathBuf;
use std::process::Command;

pub struct Certificates(tempfile::TempDir);

impl Certificates {
    /// `names` is what the certificate is valid for, such as `IP:127.0.0.1,DNS:localhost`.
    pub fn new(names: &str) -> Self {
        let certificates = Self(tempfile::tempdir().unwrap());
        certificates.request("-subj /CN=ca -keyout ca.key -out ca.crt");
        certificates.issue("leaf", names);
        certificates
    }

    /// Makes `FILE.crt` and `FILE.key`.
    pub fn issue(&self, file: &str, names: &str) {
        self.request(&format!(
            "-subj /CN={file} -keyout {file}.key -out {file}.crt -CA ca.crt -CAkey ca.key \
             -addext subjectAltName={names} -addext basicConstraints=critical,CA:FALSE"
        ));
    }

    fn request(&self, options: &str) {
        let common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2";
        let words = common.split_whitespace().chain(options.split_whitespace());
        let output = Command::new("openssl").current_dir(&self.0).args(words).output().expect("no openssl");
        assert!(output.status.success(), "{output:?}");
    }

    /// `ca.crt`, `leaf.crt` or `leaf.key`.
    pub fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Lines of redis.conf that make every link a TLS one. Such a server gets a `tls_port`.
    pub fn config(&self) -> String {
        let files = [("cert", "leaf.crt"), ("key", "leaf.key"), ("ca-cert", "ca.crt")];
        let files = files.map(|(what, name)| format!("tls-{what}-file {:?}\n", self.file(name)));
        format!("{}tls-replication yes\ntls-cluster yes\n", files.concat())
    }

    pub fn for_client(&self) -> redis::TlsCertificates {
        let read = |name| std::fs::read(self.file(name)).unwrap();
        let identity = redis::ClientTlsConfig { client_cert: read("leaf.crt"), client_key: read("leaf.key") };
        redis::TlsCertificates { client_tls: Some(identity), root_cert: Some(read("ca.crt")) }
    }
}
