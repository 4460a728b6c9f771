//! TLS: which certificates the client trusts, and which names they must be valid for.

use anyhow::{Context, Result, anyhow, ensure};
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{
    ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, ServerConfig, SignatureScheme,
};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The caller's settings for TLS. They may be given only together with a URL that asks for TLS.
#[derive(Clone, Default)]
pub struct TlsOptions {
    /// A PEM file with the certificates to trust, in place of the system's.
    pub cacert: Option<PathBuf>,
    /// A PEM file with the client's certificate, for a server that asks for one. It is used only with `key`.
    pub cert: Option<PathBuf>,
    /// A PEM file with the private key of the client's certificate.
    pub key: Option<PathBuf>,
    /// The name to ask the server for, and to expect in its certificate, in place of the host's.
    pub sni: Option<String>,
    /// Accept any certificate.
    pub insecure: bool,
}

/// The settings for TLS with their files read, from which a session with any of the servers can be started.
#[derive(Clone)]
pub struct Tls {
    config: ClientConfig,
    /// The checker of the servers' certificates, or `None` if any certificate is accepted.
    trust: Option<Arc<WebPkiServerVerifier>>,
    sni: Option<String>,
}

#[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds with a C compiler alone")]
fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pem = std::fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    let certificates =
        CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>().unwrap_or_default();
    ensure!(!certificates.is_empty(), "{path:?} holds no certificate in PEM form");
    Ok(certificates)
}

/// The configuration for accepting TLS connections, from the PEM files of a certificate and its private key.
pub fn accepting_tls(cert: &Path, key: &Path) -> Result<ServerConfig> {
    let builder =
        ServerConfig::builder_with_provider(cryptography()).with_safe_default_protocol_versions()?;
    let config = builder.with_no_client_auth().with_single_cert(read_certificates(cert)?, read_key(key)?);
    config.context("cannot use the certificates")
}

fn read_key(path: &Path) -> Result<PrivateKeyDer<'static>> {
    PrivateKeyDer::from_pem_file(path).with_context(|| format!("cannot read {path:?}"))
}

impl TlsOptions {
    pub(super) fn are_given(&self) -> bool {
        self.cacert.is_some() || self.cert.is_some() || self.sni.is_some() || self.insecure
    }

    fn trust(&self) -> Result<Arc<WebPkiServerVerifier>> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.cacert {
            Some(path) => read_certificates(path)?,
            None => rustls_native_certs::load_native_certs().certs,
        });
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), cryptography()).build();
        verifier.map_err(|_| anyhow!("there is no certificate to trust; give the CA's with --cacert"))
    }

    /// Reads the certificates and the key that the options name.
    pub(super) fn load(&self, url_says_insecure: bool) -> Result<Tls> {
        if let Some(name) = &self.sni {
            ServerName::try_from(&name[..])
                .map_err(|_| anyhow!("--sni takes a host's name, not {name:?}"))?;
        }
        // The store of roots can stay empty, since each session gets a verifier of its own.
        let builder = ClientConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(RootCertStore::empty());
        let config = match self.cert.as_ref().zip(self.key.as_ref()) {
            Some((cert, key)) => {
                let config = builder.with_client_auth_cert(read_certificates(cert)?, read_key(key)?);
                config.context("cannot use the certificates")?
            }
            None => builder.with_no_client_auth(),
        };
        let trust = if self.insecure || url_says_insecure { None } else { Some(self.trust()?) };
        Ok(Tls { config, trust, sni: self.sni.clone() })
    }
}

impl Tls {
    /// The name that the certificate must be valid for, on the server that the user has given as `host`.
    pub fn name_for<'a>(&'a self, host: &'a str) -> &'a str {
        self.sni.as_deref().unwrap_or(host)
    }

    /// Starts a session with a server whose certificate must be valid for one of these names or addresses.
    pub fn session(&self, names: &[String]) -> io::Result<ClientConnection> {
        let (config, asked_for) = self.configure(names)?;
        ClientConnection::new(config, asked_for).map_err(io::Error::other)
    }

    /// The configuration of such a session, with the name to ask the server for.
    pub fn configure(&self, names: &[String]) -> io::Result<(Arc<ClientConfig>, ServerName<'static>)> {
        let parse = |name: &String| ServerName::try_from(name.clone()).ok();
        let names: Vec<_> = names.iter().filter_map(parse).collect();
        let first_name = names.iter().find(|name| matches!(name, ServerName::DnsName(_)));
        let asked_for = self.sni.as_ref().and_then(parse).or_else(|| first_name.or(names.first()).cloned());
        let asked_for = asked_for.ok_or_else(|| io::Error::other("TLS cannot use that host's name"))?;

        let algorithms = self.config.crypto_provider().signature_verification_algorithms;
        let mut config = self.config.clone();
        config.dangerous().set_certificate_verifier(Arc::new(Verifier {
            trust: self.trust.clone(),
            names,
            algorithms,
        }));
        // A resumed session would skip the verifier, and nodes can share a name.
        config.resumption = rustls::client::Resumption::disabled();
        Ok((Arc::new(config), asked_for))
    }
}

/// A checker of a server's certificate that accepts any of several names. The one of `rustls` accepts only the
/// name that the client has asked for.
#[derive(Debug)]
struct Verifier {
    trust: Option<Arc<WebPkiServerVerifier>>,
    names: Vec<ServerName<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        asked_for: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let verify =
            |name: &ServerName| trust.verify_server_cert(certificate, intermediates, name, ocsp, now);
        match self.names.iter().find_map(|name| verify(name).ok()) {
            Some(verified) => Ok(verified),
            None => verify(asked_for),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        if self.trust.is_none() {
            return Ok(HandshakeSignatureValid::assertion());
        }
        rustls::crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        // Checking the signature would parse the certificate, and refuse the old X.509 version that self-signed
        // certificates often have.
        if self.trust.is_none() {
            return Ok(HandshakeSignatureValid::assertion());
        }
        rustls::crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
