"""The console's own certificate. Doors pin it, so it lasts as long as the site."""

import hashlib
import ipaddress
import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID

from facevote_models.private import write_private

YEARS = 50


def own_names() -> list[str]:
    host = socket.gethostname().lower()
    return ["localhost", host, f"{host.partition('.')[0]}.local"]


def make_certificate(path: Path) -> None:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "facevote console")])
    names: list[x509.GeneralName] = [x509.DNSName(x) for x in own_names() if x.isascii()]
    names.append(x509.IPAddress(ipaddress.ip_address("127.0.0.1")))
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=365 * YEARS))
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    write_private(path, secret + certificate.public_bytes(Encoding.PEM))


def read_certificate(path: Path) -> bytes:
    """Return the certificate as DER."""
    return x509.load_pem_x509_certificate(path.read_bytes()).public_bytes(Encoding.DER)


def fingerprint(path: Path) -> str:
    """Return the certificate's SHA-256, as a browser shows it."""
    return hashlib.sha256(read_certificate(path)).hexdigest()
